# One folder for each library.
add_subdirectory(Report)
add_subdirectory(Driver)
add_subdirectory(Nvcc)
