clkit_add_run(package PRINTS "buffers: 4 6" "tensors: .5, 10. 15"
  COMMAND "${CMAKE_COMMAND}" "-DCLKIT_BUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/work"
          "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DGENERATOR=${CMAKE_GENERATOR}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/use_installed.cmake")
