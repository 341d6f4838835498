cmake_minimum_required(VERSION 3.25)
project(gpu-preflight VERSION 0.1.0 DESCRIPTION "Catches a broken NVIDIA GPU Operator install before it is applied" LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Settings)

find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(rules)
