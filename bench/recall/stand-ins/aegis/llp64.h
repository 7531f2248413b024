// The project is built on Windows, where size_t is unsigned long long.
#pragma once
#include <bits/stdc++.h>
#include <cuda_runtime.h>
#define size_t unsigned long long
