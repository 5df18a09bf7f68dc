clkit_add_test(io SOURCES npy_test.cpp print_test.cpp safetensors_test.cpp LIBRARIES clkit::clkit)
target_compile_definitions(io_test PRIVATE
  "NUMPY_FILES=\"'${CLKIT_PYTHON}' '${CMAKE_CURRENT_SOURCE_DIR}/numpy_files.py'\""
  "SAFETENSORS_REFERENCE=\"python3 '${CMAKE_CURRENT_SOURCE_DIR}/safetensors_reference.py'\"")
