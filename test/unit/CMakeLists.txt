# One folder for each library.
add_subdirectory(Rules)
add_subdirectory(Driver)
add_subdirectory(Nvcc)
