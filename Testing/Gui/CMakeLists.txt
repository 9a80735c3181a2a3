add_python_tests(. gui "${PROJECT_SOURCE_DIR}/.ci/with-display")
