# One folder for each library.
add_subdirectory(Rules)
