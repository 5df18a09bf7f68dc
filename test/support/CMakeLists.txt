add_library(clkit_fault_layer SHARED
  layer/commands.cpp layer/devices.cpp layer/layer.cpp layer/mappings.cpp layer/objects.cpp)
clkit_target_defaults(clkit_fault_layer)
target_include_directories(clkit_fault_layer PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_include_directories(clkit_fault_layer SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clkit_fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

# The CUDA toolkit's OpenCL loader ignores layers, and often comes first in the search path. The tests look in
# this folder before any other, so a link here gives them the distribution's loader.
set(system_loader "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libOpenCL.so.1")
if(EXISTS "${system_loader}")
  file(CREATE_LINK "${system_loader}" "${CMAKE_CURRENT_BINARY_DIR}/libOpenCL.so.1" SYMBOLIC)
  target_link_options(clkit_fault_layer INTERFACE LINKER:--disable-new-dtags)
endif()

add_library(clkit_test_main STATIC checks.cpp main.cpp)
clkit_target_defaults(clkit_test_main)
target_link_libraries(clkit_test_main PUBLIC clkit::cl clkit_fault_layer doctest::doctest ${CMAKE_DL_LIBS})
target_compile_definitions(clkit_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
target_compile_options(clkit_test_main PRIVATE -O0)
# doctest includes <ciso646> and uses __COUNTER__.
target_compile_options(clkit_test_main PUBLIC "$<$<CXX_COMPILER_ID:Clang>:-Wno-cpp;-Wno-c2y-extensions>")
# It alone holds doctest's implementation, which must come before any other use of doctest.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_test(NAME doc_snippets
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check_snippets.cmake")
if(NOT CLKIT_SANITIZER)
  clkit_add_run(doc_links_and_tables PRINTS "[1-9][0-9]+ expressions compile"
    COMMAND "${CLKIT_PYTHON}" "${PROJECT_SOURCE_DIR}/test/check_docs.py" "${CMAKE_CXX_COMPILER}"
      -idirafter "${OpenCL_INCLUDE_DIR}")
  clkit_add_run(layers PRINTS "includes keep to the layers"
    COMMAND "${CLKIT_PYTHON}" "${PROJECT_SOURCE_DIR}/test/check_layers.py")
endif()
