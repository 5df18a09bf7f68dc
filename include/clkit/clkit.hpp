#pragma once

/// \file
/// Both layers of clkit: typed buffers, and tensors on top of them. Link `clkit::clkit`.

#include <clkit/cl.hpp>
#include <clkit/tensor/autodiff.hpp>
#include <clkit/tensor/control_flow.hpp>
#include <clkit/tensor/creation.hpp>
#include <clkit/tensor/cumulative.hpp>
#include <clkit/tensor/custom.hpp>
#include <clkit/tensor/dtype_info.hpp>
#include <clkit/tensor/elementwise.hpp>
#include <clkit/tensor/grids.hpp>
#include <clkit/tensor/indexing.hpp>
#include <clkit/tensor/jit.hpp>
#include <clkit/tensor/joining.hpp>
#include <clkit/tensor/linalg.hpp>
#include <clkit/tensor/manipulation.hpp>
#include <clkit/tensor/nn.hpp>
#include <clkit/tensor/npy.hpp>
#include <clkit/tensor/operators.hpp>
#include <clkit/tensor/optimizers.hpp>
#include <clkit/tensor/print.hpp>
#include <clkit/tensor/random.hpp>
#include <clkit/tensor/safetensors.hpp>
#include <clkit/tensor/scatter.hpp>
#include <clkit/tensor/scope.hpp>
#include <clkit/tensor/searching.hpp>
#include <clkit/tensor/sets.hpp>
#include <clkit/tensor/sharing.hpp>
#include <clkit/tensor/sorting.hpp>
#include <clkit/tensor/statistics.hpp>
#include <clkit/tensor/vmap.hpp>
