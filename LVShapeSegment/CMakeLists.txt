set(MODULE_NAME LVShapeSegment)

# Slicer ships only what is listed here. The engine and the shared parts come with ColonialWalkTAVI.
file(GLOB_RECURSE package_scripts RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  ${MODULE_NAME}Lib/*.py
  )

slicerMacroBuildScriptedModule(
  NAME ${MODULE_NAME}
  SCRIPTS ${MODULE_NAME}.py ${package_scripts}
  RESOURCES Resources/Icons/${MODULE_NAME}.png
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT ${MODULE_NAME}.py)
endif()
