# One short program a topic. CTest runs each and checks what it prints.

clkit_add_sample(quickstart LIBRARIES clkit::clkit
  PRINTS "device: " "non-finite values: 0" "7 +70\\.000[0-9]* +8\\.000" "mean [0-9.]+ GB/s")
clkit_embed_kernels(quickstart quickstart.cl)
clkit_add_run(sample_quickstart_files PRINTS "agrees with NumPy"
  COMMAND "${CLKIT_PYTHON}" "${PROJECT_SOURCE_DIR}/test/check_quickstart.py" $<TARGET_FILE:quickstart>)
