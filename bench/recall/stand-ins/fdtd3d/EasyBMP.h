// Stands in for the image library that fdtd3d's build downloads.
#pragma once
#include <cmath>
#include <cstring>
#include <iostream>

struct RGBApixel {
  unsigned char Red, Green, Blue, Alpha;
};

struct BMP {
  bool ReadFromFile(const char *Name);
  bool WriteToFile(const char *Name);
  bool SetSize(int Width, int Height);
  bool SetBitDepth(int Bits);
  bool SetPixel(int X, int Y, RGBApixel Colour);
  RGBApixel GetPixel(int X, int Y) const;
  int TellWidth() const;
  int TellHeight() const;
};
