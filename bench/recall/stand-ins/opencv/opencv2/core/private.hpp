// Stands in for a header that OpenCV does not install.
#pragma once
#include <cvconfig.h>
#include <opencv2/core.hpp>
#include <opencv2/core/utility.hpp>
