#include <Python.h>
#include <onnxruntime/core.h>

static PyObject* version(PyObject*, PyObject*) { return PyLong_FromLong(tensorrt_version()); }

static PyMethodDef methods[] = {{"tensorrt_version", version, METH_NOARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "onnxruntime_pybind11_state", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_onnxruntime_pybind11_state() { return PyModule_Create(&module); }
