"""Checks cuda-symbol-race against every interleaving of small random programs.

Each program is threads of locks, uploads, launches, events and waits. It is racy if some
schedule of the host and the device lets a kernel read another value than the one that its
own thread uploaded last. The rule must never report a program that is not.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

SHARED = {"legacy", "shared"}
STREAMS = ["legacy", "legacy", "shared", "perThread", "blocking", "nonBlocking"]
PRELUDE = """#include <pthread.h>
static cudaStream_t make(unsigned flags) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}
static const cudaStream_t legacy = 0;
#define perThread cudaStreamPerThread
"""


def random_thread(rng, style, values):
    """Most threads follow the program's style, so that many programs are nearly right."""
    def pick(name):
        return style[name] if rng.random() < 0.85 else random_style(rng)[name]

    ops = []
    for _ in range(style["rounds"]):
        stream, mutex = pick("stream"), pick("mutex")
        before = {"device": [("deviceSync",)], "event": [("wait", stream)]}.get(pick("guard"), [])
        upload = {
            "sync": [("upload", "legacy", next(values), True)],
            "async": [("upload", stream, next(values), False)],
            "other": [("upload", rng.choice(STREAMS), next(values), False)],
        }[pick("upload")]
        after = {
            "stream": [("sync", stream)],
            "legacy": [("sync", "legacy")],
            "event": [("record", stream)],
        }.get(pick("guard"), [])
        lock, unlock = [("lock", mutex)], [("unlock", mutex)]
        launch = [("launch", stream, upload[0][2])]
        ops += {
            "none": before + upload + launch + after,
            "all": lock + before + upload + launch + after + unlock,
            "short": lock + before + upload + launch + unlock + after,
            "split": lock + before + upload + unlock + lock + launch + after + unlock,
        }[pick("section")]
    return ops


def random_style(rng):
    return {
        "rounds": rng.choice([1, 1, 2]),
        "stream": rng.choice(STREAMS),
        "mutex": rng.choice([0, 0, 0, 1]),
        "upload": rng.choice(["sync", "sync", "async", "async", "async", "other"]),
        "guard": rng.choice(["none", "none", "stream", "stream", "legacy", "device", "event"]),
        "section": rng.choice(["none", "all", "all", "all", "short", "split"]),
    }


def random_program(rng):
    """A list of threads. The first starts and joins the others."""
    values = iter(range(1, 1000))
    style = random_style(rng)
    workers = [random_thread(rng, style, values) for _ in range(rng.choice([1, 2, 2]))]
    own = random_thread(rng, style, values) if len(workers) == 1 else []
    spawns = [[("spawn", n + 1)] for n in range(len(workers))]
    joins = [[("join", n + 1)] for n in range(len(workers))]
    if rng.random() < 0.2:
        return [sum((spawn + join for spawn, join in zip(spawns, joins)), []) + own] + workers
    return [sum(spawns, []) + own + sum(joins, [])] + workers


def waits_for(later, earlier):
    """Whether work on one stream waits for earlier work on another."""
    kinds = {later[0], earlier[0]}
    return later == earlier or (
        "legacy" in kinds and not kinds & {"shared", "nonBlocking"}
    )


def is_racy(threads):
    """Searches all states: each thread's position, the queued work and the symbol's value."""
    def stream_of(thread, name):
        return name, None if name in SHARED else thread

    def holds(thread, position, mutex):
        done = threads[thread][:max(position, 0)]
        return done.count(("lock", mutex)) > done.count(("unlock", mutex))

    # Work is (its id, its stream, the operation, the record that it waits for).
    start = ((0,) + (-1,) * (len(threads) - 1), (), 0, None, (frozenset(),) * len(threads))
    seen, todo = {start}, [start]
    while todo:
        positions, queue, value, recorded, awaited = todo.pop()
        pending = {work[0] for work in queue}
        following = []
        for index, (_, stream, op, needs) in enumerate(queue):
            if needs in pending or any(waits_for(stream, w[1]) for w in queue[:index]):
                continue
            if op[0] == "launch" and op[2] != value:
                return True
            new = op[2] if op[0] == "upload" else value
            following.append((positions, queue[:index] + queue[index + 1:], new, recorded, awaited))

        def idle(thread):
            return not awaited[thread] & pending

        for thread, at in enumerate(positions):
            if not 0 <= at < len(threads[thread]) or not idle(thread):
                continue
            op = threads[thread][at]
            moved, queued, last, waits = list(positions), queue, recorded, frozenset()
            moved[thread] += 1
            if op[0] == "lock" and any(holds(t, p, op[1]) for t, p in enumerate(positions)):
                continue
            if op[0] == "join" and not (positions[op[1]] == len(threads[op[1]]) and idle(op[1])):
                continue
            if op[0] == "spawn":
                moved[op[1]] = 0
            elif op[0] == "deviceSync":
                waits = frozenset(pending)
            elif op[0] == "sync":
                mine = stream_of(thread, op[1])
                waits = frozenset(
                    w[0] for w in queue
                    if w[1] == mine or (op[1] == "legacy" and waits_for(mine, w[1]))
                )
            elif op[0] in ("upload", "launch", "record", "wait"):
                needs = recorded if op[0] == "wait" else None
                queued += (((thread, at), stream_of(thread, op[1]), op, needs),)
                last = (thread, at) if op[0] == "record" else recorded
                waits = frozenset([(thread, at)] if op[0] == "upload" and op[3] else [])
            blocked = awaited[:thread] + (waits,) + awaited[thread + 1:]
            following.append((tuple(moved), queued, value, last, blocked))
        for state in following:
            if state not in seen:
                seen.add(state)
                todo.append(state)
    return False


def statement(op):
    if op[0] == "upload":
        call = "cudaMemcpyToSymbol(symbol, &v, 4)" if op[3] else (
            f"cudaMemcpyToSymbolAsync(symbol, &v, 4, 0, cudaMemcpyHostToDevice, {op[1]})")
        return f"{{ int v = {op[2]}; {call}; }}"
    return {
        "launch": "reader<<<1, 1, 0, {}>>>(nullptr);",
        "lock": "pthread_mutex_lock(&mutexes[{}]);",
        "unlock": "pthread_mutex_unlock(&mutexes[{}]);",
        "sync": "cudaStreamSynchronize({});",
        "deviceSync": "cudaDeviceSynchronize();",
        "record": "cudaEventRecord(event, {});",
        "wait": "cudaStreamWaitEvent({}, event);",
        "spawn": "pthread_create(&handles[{0}], nullptr, thread{0}, nullptr);",
        "join": "pthread_join(handles[{}], nullptr);",
    }[op[0]].format(*op[1:])


def source(name, threads):
    lines = [
        f"namespace {name} {{",
        "__constant__ int symbol;",
        "__global__ void reader(int *out) { *out = symbol; }",
        "pthread_mutex_t mutexes[2]; pthread_t handles[3]; cudaStream_t shared; cudaEvent_t event;",
    ]
    for number, ops in reversed(list(enumerate(threads))):
        lines.append(f"void *thread{number}(void *) {{")
        if number == 0:
            lines.append("  shared = make(cudaStreamNonBlocking); cudaEventCreate(&event);")
        lines.append("  cudaStream_t blocking = make(0), nonBlocking = make(1);")
        lines += ["  " + statement(op) for op in ops] + ["  return nullptr;", "}"]
    return "\n".join(lines + ["}", ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("scratch", type=Path, help="the .cu file to write")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--min-found", type=float, default=0.85)
    args = parser.parse_args()

    rng = random.Random(args.seed)
    programs = {f"program{n}": random_program(rng) for n in range(args.count)}
    args.scratch.write_text(PRELUDE + "".join(source(*item) for item in programs.items()))
    run = subprocess.run(
        [args.tool, "--checks=-*,cuda-symbol-race", args.scratch, "--"],
        capture_output=True, text=True,
    )
    assert run.returncode == 1, run.stderr
    reported = set(re.findall(r"warning: .*'(program\d+)::symbol'", run.stdout))
    racy = {name for name, threads in programs.items() if is_racy(threads)}

    for name in sorted(reported - racy):
        print("false alarm:\n" + source(name, programs[name]))
    print(f"{len(racy)} racy, {len(racy & reported)} found; "
          f"{args.count - len(racy)} safe, {len(reported - racy)} reported")
    return 1 if reported - racy or len(reported) < args.min_found * len(racy) else 0


if __name__ == "__main__":
    sys.exit(main())
