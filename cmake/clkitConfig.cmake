include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/clkitTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clkitEmbedKernels.cmake")
