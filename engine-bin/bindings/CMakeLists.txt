# Builds the C library with cargo, and installs it with the C and C++ headers for find_package(ninegrid).
cmake_minimum_required(VERSION 3.20)

cmake_path(SET workspace NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
file(STRINGS "${workspace}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(ninegrid VERSION "${version}" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(CARGO cargo REQUIRED)
set(NINEGRID_TARGET_DIR "${workspace}/target" CACHE PATH "Where cargo builds")
add_custom_target(library ALL
  "${CARGO}" build --release --locked --package ninegrid-c --target-dir "${NINEGRID_TARGET_DIR}"
  WORKING_DIRECTORY "${workspace}" USES_TERMINAL)

set(shared "${CMAKE_SHARED_LIBRARY_PREFIX}ninegrid_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static "${CMAKE_STATIC_LIBRARY_PREFIX}ninegrid_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/ninegrid")
configure_package_config_file(ninegridConfig.cmake.in ninegridConfig.cmake
  INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(ninegridConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(FILES c/include/ninegrid.h cpp/include/ninegrid.hpp TYPE INCLUDE)
install(FILES "${NINEGRID_TARGET_DIR}/release/${shared}" "${NINEGRID_TARGET_DIR}/release/${static}" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/ninegridConfig.cmake" "${PROJECT_BINARY_DIR}/ninegridConfigVersion.cmake"
  DESTINATION "${package}")
