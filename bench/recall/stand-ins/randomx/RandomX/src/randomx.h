// Stands in for the RandomX submodule.
#pragma once
#include <randomx.h>
