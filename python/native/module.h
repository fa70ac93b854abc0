// Each adds its part to cumatrix._core, which python/cumatrix/_core.pyi describes.
#pragma once

#include <nanobind/nanobind.h>

namespace kaldi::python {

void BindTensor(nanobind::module_& module);
void BindGenerator(nanobind::module_& module);
void BindFormula(nanobind::module_& module);
void BindDot(nanobind::module_& module);
void BindMatmul(nanobind::module_& module);
void BindAssignment(nanobind::module_& module);
void BindSwarm(nanobind::module_& module);
void BindRanks(nanobind::module_& module);
void BindRbm(nanobind::module_& module);
void BindFiles(nanobind::module_& module);

}  // namespace kaldi::python
