set(MODULE_NAME MCMORadiogenomics)

# One list of patterns serves this build and tools/package.py, so that neither can miss a new file.
file(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/shipped-files.txt patterns REGEX "^[^#]")
file(GLOB_RECURSE MODULE_PYTHON_RESOURCES RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
set(MODULE_PYTHON_SCRIPTS ${MODULE_PYTHON_RESOURCES})
list(FILTER MODULE_PYTHON_SCRIPTS INCLUDE REGEX "\\.py$")
list(FILTER MODULE_PYTHON_RESOURCES EXCLUDE REGEX "\\.py$")

slicerMacroBuildScriptedModule(
  NAME ${MODULE_NAME}
  SCRIPTS ${MODULE_PYTHON_SCRIPTS}
  RESOURCES ${MODULE_PYTHON_RESOURCES}
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT ${MODULE_NAME}.py)
endif()
