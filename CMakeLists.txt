cmake_minimum_required(VERSION 3.20.6...3.28 FATAL_ERROR)

project(ColonialWalkTAVI)

set(EXTENSION_CONTRIBUTORS "The ColonialWalkTAVI contributors")
set(EXTENSION_DESCRIPTION "Finds the eight aortic valve landmarks in a contrast CT, aligns the views to the valve and measures the root, for TAVI planning. Segments the left ventricle, and measures its volume, mass, wall and ejection fraction. Research software, not a medical device.")
set(EXTENSION_DEPENDS "NA")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

# The catalog needs public addresses for the home page, Resources/ColonialWalkTAVI.png and
# Resources/screenshots/valve.png. The project has none, so whoever publishes it gives them with -D.
set(EXTENSION_HOMEPAGE "" CACHE STRING "Address of the project's home page")
set(EXTENSION_ICONURL "" CACHE STRING "Address of the extension's icon")
set(EXTENSION_SCREENSHOTURLS "" CACHE STRING "Addresses of screenshots, separated by spaces")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(ColonialWalkTAVI)
add_subdirectory(LVShapeSegment)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
