// Stands in for the SCOPE framework's start-up hooks.
#pragma once
extern bool has_cuda;
bool addHook(void (*hook)());
#define SCOPE_REGISTER_AFTER_INIT(hook, name) static bool added = addHook(hook)
