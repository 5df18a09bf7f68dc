clkit_add_library(clkit_cl cl
  ../support/format.cpp
  ../support/half.cpp)
target_link_libraries(clkit_cl PUBLIC OpenCL::OpenCL Threads::Threads)

# It alone includes fmt's implementation, which must come before any other use of fmt.
set_source_files_properties(../support/format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
