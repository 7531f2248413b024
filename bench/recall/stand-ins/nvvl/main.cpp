// Stands in for a user of the library, who decodes one sequence on a chosen
// device.
#include "PictureSequence.h"
#include "VideoLoader.h"
#include <cstdlib>
#include <cuda_runtime.h>

int main(int, char **argv) {
  NVVL::VideoLoader loader{atoi(argv[2])};
  loader.read_sequence(argv[1], 0, loader.frame_count(argv[1]));

  NVVL::PictureSequence sequence{1};
  NVVL::PictureSequence::Layer<float> layer{};
  layer.desc.count = 1;
  layer.desc.channels = 3;
  layer.desc.width = layer.desc.height = 64;
  layer.desc.stride.x = 1;
  layer.desc.stride.y = 64;
  layer.desc.stride.c = 64 * 64;
  layer.desc.stride.n = 3 * 64 * 64;
  cudaMalloc(&layer.data, layer.desc.stride.n * sizeof(float));
  sequence.set_layer("data", layer);
  loader.receive_frames_sync(sequence);
}
