#include <filters.h>

__constant__ int Radius;

void setRadius(int Value) {
  cudaMemcpy(&Radius, &Value, sizeof Value, cudaMemcpyHostToDevice);
}
