set(two_devices "POCL_DEVICES=pthread pthread")

clkit_add_test(cl
  SOURCES
    adopt_test.cpp
    buffer_test.cpp
    byte_order_test.cpp
    device_test.cpp
    event_test.cpp
    fixture.cpp
    image_test.cpp
    kernel_test.cpp
    mapping_test.cpp
    model_test.cpp
    program_test.cpp
    retry_test.cpp
    staging_test.cpp
    thread_test.cpp
  ENVIRONMENT "${two_devices}"
  OCLGRIND --test-suite=buffer,image,kernel,mapping,model)
target_compile_definitions(cl_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
