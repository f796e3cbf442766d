# Stands in for a Slicer build tree. Like Slicer's macro, this one copies each file by its relative path into one folder
# and installs that folder, so that a path with "../" is lost in the same way.
set(nothing "${CMAKE_BINARY_DIR}/nothing.cmake")
file(TOUCH "${nothing}")
foreach(name USE_FILE EXTENSION_GENERATE_CONFIG EXTENSION_CPACK)
  set(Slicer_${name} "${nothing}")
endforeach()

function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(MODULE "WITH_GENERIC_TESTS" "NAME" "SCRIPTS;RESOURCES" ${ARGN})
  set(folder "${CMAKE_BINARY_DIR}/lib/qt-scripted-modules")
  foreach(file ${MODULE_SCRIPTS} ${MODULE_RESOURCES})
    configure_file("${file}" "${folder}/${file}" COPYONLY)
  endforeach()
  install(DIRECTORY "${folder}/" DESTINATION qt-scripted-modules)
endfunction()
