cmake_minimum_required(VERSION 3.28.0...3.28.0 FATAL_ERROR)

project(MCMORadiogenomics)

# The catalogue's check and tools/package.py read these as text, so keep each literal and on one line.
set(EXTENSION_HOMEPAGE "https://github.com/OWNER-PLACEHOLDER/SlicerMCMORadiogenomics")
set(EXTENSION_CONTRIBUTORS "The MCMORadiogenomics contributors")
set(EXTENSION_DESCRIPTION "Train, validate and apply models that predict gene mutations in clear cell kidney cancer from CT radiomics. For research only.")
set(EXTENSION_ICONURL "https://github.com/OWNER-PLACEHOLDER/SlicerMCMORadiogenomics/raw/main/Resources/MCMORadiogenomics.png")
set(EXTENSION_SCREENSHOTURLS "https://github.com/OWNER-PLACEHOLDER/SlicerMCMORadiogenomics/raw/main/Resources/Screenshots/overview.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(MCMORadiogenomics)

# pyradiomics, compiled for Slicer's Python. A build tree has the headers that the application lacks.
set(packages ${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/Resources/Packages)
set(packager ${CMAKE_CURRENT_SOURCE_DIR}/tools/package.py)
add_custom_command(
  OUTPUT packages.stamp
  COMMAND ${PYTHON_EXECUTABLE} ${packager} --packages-only --output ${packages}
  COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
  DEPENDS ${packager}
  VERBATIM
  )
add_custom_target(MCMORadiogenomicsPackages ALL DEPENDS packages.stamp)
install(
  DIRECTORY ${packages}
  DESTINATION ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/Resources
  COMPONENT RuntimeLibraries
  )

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
