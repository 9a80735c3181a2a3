# In the folder above, since add_python_tests looks for Support beside its caller.
cmake_language(DEFER DIRECTORY .. CALL
  add_python_tests Gui gui "${PROJECT_SOURCE_DIR}/.ci/with-display")
