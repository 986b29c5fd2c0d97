cmake_minimum_required(VERSION 3.28.0...3.28.0 FATAL_ERROR)

project(MCMORadiogenomics)

# The repository's address is written once, as scm_url in the catalogue entry.
file(READ ${CMAKE_CURRENT_SOURCE_DIR}/Resources/MCMORadiogenomics.json catalogue_entry)
string(JSON repository GET "${catalogue_entry}" scm_url)

# tools/package.py reads these lines too, so keep each on one line.
set(EXTENSION_HOMEPAGE "${repository}")
set(EXTENSION_CONTRIBUTORS "The MCMORadiogenomics contributors")
set(EXTENSION_DESCRIPTION "Train, validate and apply models that predict gene mutations in clear cell kidney cancer from CT radiomics. For research only.")
set(EXTENSION_ICONURL "${repository}/raw/main/Resources/MCMORadiogenomics.png")
set(EXTENSION_SCREENSHOTURLS "${repository}/raw/main/Resources/Screenshots/overview.png")
# SlicerRadiomics is offered at first use instead, as it is not built for every system.
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(MCMORadiogenomics)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
