add_library(clkit_fault_layer SHARED
  layer/commands.cpp layer/devices.cpp layer/layer.cpp layer/mappings.cpp layer/objects.cpp)
clkit_target_defaults(clkit_fault_layer)
target_include_directories(clkit_fault_layer PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_include_directories(clkit_fault_layer SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clkit_fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

add_library(clkit_test_main STATIC checks.cpp main.cpp)
clkit_target_defaults(clkit_test_main)
target_link_libraries(clkit_test_main PUBLIC clkit::cl clkit_fault_layer doctest::doctest ${CMAKE_DL_LIBS})
target_compile_definitions(clkit_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
target_compile_options(clkit_test_main PRIVATE -O0)
# It alone holds doctest's implementation, which must come before any other use of doctest.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
