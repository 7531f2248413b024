# One folder for each library.
add_subdirectory(Report)
add_subdirectory(Lower)
add_subdirectory(Link)
add_subdirectory(Domain)
add_subdirectory(Trace)
add_subdirectory(Engine)
add_subdirectory(Driver)
add_subdirectory(Nvcc)
