// Options are read globally or under a check's name, and a bad one fails the run.
// DEFINE: %{tidy} = %clang-tidy --load=%plugin --checks='-*,cuda-*'

// RUN: %{tidy} --dump-config --config='{CheckOptions: {ContextModel: per-thread, \
// RUN:   cuda-symbol-race.Library: 1, cuda-symbol-race.ContextModel: per-device}}' \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP-DAG: cuda-cross-context-pointer.ContextModel: per-thread
// DUMP-DAG: cuda-cross-context-pointer.Library: 'false'
// DUMP-DAG: cuda-symbol-race.ContextModel: per-device
// DUMP-DAG: cuda-symbol-race.Library: 'true'
// DUMP-DAG: cuda-symbol-race.Effort: '1'
// DUMP-DAG: cuda-symbol-race.ShowUndecided: 'false'

// RUN: %{tidy} --verify-config --config='{CheckOptions: {cuda-symbol-race.Library: true, \
// RUN:   cuda-symbol-race.Effort: 2, cuda-symbol-race.ShowUndecided: true}}'
// RUN: %exits 1 %{tidy} --verify-config --config='{CheckOptions: {cuda-symbol-race.Libary: true}}'

// RUN: %exits 1 %{tidy} --config='{CheckOptions: {ContextModel: per-gpu}}' %s -- -xc++ \
// RUN:   | FileCheck %s --check-prefix=MODEL --implicit-check-not=error:
// MODEL: error: invalid value 'per-gpu' for the option 'ContextModel': expected 'per-device' or 'per-thread' [clang-tidy-config]

// RUN: %exits 1 %{tidy} --config='{CheckOptions: {cuda-symbol-race.ConcurrentEntryPoints: "a("}}' \
// RUN:   %s -- -xc++ | FileCheck %s --check-prefix=REGEX
// REGEX: error: invalid value 'a(' for the option 'ConcurrentEntryPoints': parentheses not balanced

// RUN: %exits 1 %{tidy} --config='{CheckOptions: {Library: maybe}}' %s -- -xc++ \
// RUN:   | FileCheck %s --check-prefix=BOOL
// BOOL: error: invalid value 'maybe' for the option 'Library'

// RUN: %exits 1 %{tidy} --config='{CheckOptions: {ShowUndecided: some}}' %s -- -xc++ \
// RUN:   | FileCheck %s --check-prefix=SHOW
// SHOW: error: invalid value 'some' for the option 'ShowUndecided'

// RUN: %exits 1 %{tidy} --config='{CheckOptions: {Effort: 0}}' %s -- -xc++ \
// RUN:   | FileCheck %s --check-prefix=EFFORT
// EFFORT: error: invalid value '0' for the option 'Effort'
