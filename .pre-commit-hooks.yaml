- id: cuda-tidy
  name: cuda-tidy
  description: Finds misuse of CUDA device symbols and device pointers in host code
  language: system
  entry: cuda-tidy
  args: [-p, build]
  files: '\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl)$'
  # A change in one file can make a fault in another, so all are checked.
  pass_filenames: false
