cmake_minimum_required(VERSION 3.20...3.28)

project(UIADetection)

# Until the project has a public address. UIADetection.json has it too.
set(EXTENSION_HOMEPAGE "https://example.org/UIADetection")
set(EXTENSION_CONTRIBUTORS "UIADetection contributors")
set(EXTENSION_DESCRIPTION "Finds unruptured intracranial aneurysms in TOF-MRA, CTA and 3D DSA, for a reader to review, measure and report. Research software, not a medical device.")
set(EXTENSION_ICONURL "${EXTENSION_HOMEPAGE}/raw/main/Resources/Icons/UIADetection.png")
set(EXTENSION_SCREENSHOTURLS "${EXTENSION_HOMEPAGE}/raw/main/docs/images/review.png")
set(EXTENSION_DEPENDS "NA")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(UIADetection)

# Here and not in UIADetection/, since Slicer's macro silently leaves paths with "../" out of the install.
file(GLOB_RECURSE library RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS UIADetectionLib/*.py)
file(GLOB_RECURSE resources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS Resources/*)
slicerMacroBuildScriptedModule(NAME UIADetectionLib SCRIPTS ${library} RESOURCES ${resources})

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
