// The Python module: backend(), saxpy_cpu(a, x, y) and saxpy_gpu(a, x, y), on lists of numbers.
#include <Python.h>

#include <exception>

#include "example.h"

namespace {

int read_list(PyObject* list, void* target) {
  auto& values = *static_cast<std::vector<float>*>(target);
  if (!PyList_Check(list)) PyErr_SetString(PyExc_TypeError, "expected a list of numbers");
  for (Py_ssize_t i = 0; !PyErr_Occurred() && i < PyList_Size(list); ++i) {
    values.push_back(static_cast<float>(PyFloat_AsDouble(PyList_GetItem(list, i))));
  }
  return PyErr_Occurred() == nullptr;
}

template <auto compute>
PyObject* saxpy(PyObject*, PyObject* arguments) try {
  float a;
  std::vector<float> x, y;
  if (!PyArg_ParseTuple(arguments, "fO&O&", &a, read_list, &x, read_list, &y)) return nullptr;
  y = compute(a, x, y);
  PyObject* result = PyList_New(y.size());
  for (std::size_t i = 0; result && i < y.size(); ++i) {
    PyList_SetItem(result, i, PyFloat_FromDouble(y[i]));
  }
  return result;
} catch (const std::exception& error) {
  PyErr_SetString(PyExc_RuntimeError, error.what());
  return nullptr;
}

PyObject* backend(PyObject*, PyObject*) { return PyUnicode_FromString(example::backend()); }

PyMethodDef functions[] = {
    {"backend", backend, METH_NOARGS, "'cpu', or the CUDA release of the GPU kernel"},
    {"saxpy_cpu", saxpy<example::saxpy_cpu>, METH_VARARGS, "a * x + y on the CPU"},
    {"saxpy_gpu", saxpy<example::saxpy_gpu>, METH_VARARGS, "a * x + y on a GPU"},
    {nullptr, nullptr, 0, nullptr},
};
PyModuleDef module = {PyModuleDef_HEAD_INIT, "example", nullptr, -1, functions};

}  // namespace

PyMODINIT_FUNC PyInit_example() { return PyModule_Create(&module); }
