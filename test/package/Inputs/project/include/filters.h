#pragma once

void setRadius(int Value);
