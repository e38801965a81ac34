// The interface to R, compiled together.
#include "r_convert.cpp"
#include "r_exports.cpp"
#include "r_inspect.cpp"
#include "r_paths.cpp"
#include "r_storage.cpp"
#include "r_subjects.cpp"
