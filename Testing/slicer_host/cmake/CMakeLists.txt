# Configures the extension in EXTENSION_SOURCE against the stub beside this file.
# Nothing is built, so it must not take a compiler or make, which the extension's own project() would look for.
cmake_minimum_required(VERSION 3.20.6...3.28)
set(CMAKE_MAKE_PROGRAM "${CMAKE_COMMAND}" CACHE FILEPATH "Never run")
project(SlicerStub NONE)
macro(project)
endmacro()

set(Slicer_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
add_subdirectory("${EXTENSION_SOURCE}" extension)
