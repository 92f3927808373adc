# Builds the C library with cargo, and installs it with the C and C++ headers for find_package(ninegrid),
# and as a package for Unity.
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
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
if(WIN32)
  set(shared ninegrid_c.dll)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
  set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
  if(MINGW)
    set(import libninegrid_c.dll.a)
  else()
    set(import ninegrid_c.dll.lib)
  endif()
  install(FILES "${NINEGRID_TARGET_DIR}/release/${import}" TYPE LIB)
endif()
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/ninegrid")
configure_package_config_file(ninegridConfig.cmake.in ninegridConfig.cmake
  INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(ninegridConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(FILES c/include/ninegrid.h cpp/include/ninegrid.hpp TYPE INCLUDE)
install(DIRECTORY cpp/include/ninegrid TYPE INCLUDE)
install(FILES "${NINEGRID_TARGET_DIR}/release/${static}" TYPE LIB)
install(FILES "${NINEGRID_TARGET_DIR}/release/${shared}" DESTINATION "${shared_folder}")
install(FILES "${PROJECT_BINARY_DIR}/ninegridConfig.cmake" "${PROJECT_BINARY_DIR}/ninegridConfigVersion.cmake"
  DESTINATION "${package}")

set(unity "${CMAKE_INSTALL_DATADIR}/ninegrid/unity")
file(GLOB sources CONFIGURE_DEPENDS csharp/Ninegrid/*.cs)
configure_file(unity/package.json.in package.json @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package.json" DESTINATION "${unity}")
install(FILES ${sources} unity/Ninegrid.asmdef unity/csc.rsp DESTINATION "${unity}/Runtime")
file(GLOB client_sources CONFIGURE_DEPENDS csharp/Ninegrid.Client/*.cs)
install(FILES ${client_sources} unity/Ninegrid.Client.asmdef DESTINATION "${unity}/Client")
install(FILES "${NINEGRID_TARGET_DIR}/release/${shared}" DESTINATION "${unity}/Plugins")
