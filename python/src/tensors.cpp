// DLPack's capsules. It takes both forms, and gives the one with no version, which all take.
#include <cstdint>
#include <memory>

#include "bindings.h"

namespace cellmat {
namespace {

// DLPack's DLTensor, DLManagedTensor and DLManagedTensorVersioned.

struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device;
  std::int32_t axes;
  std::uint8_t type_code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements, or null if they are packed.
  std::uint64_t byte_offset;
};

struct ManagedTensor {
  Tensor tensor;
  void* owner;
  void (*release)(ManagedTensor* self);
};

struct VersionedTensor {
  static constexpr std::uint64_t kReadOnlyOrCopied = 3;

  std::uint32_t major;
  std::uint32_t minor;
  void* owner;
  void (*release)(VersionedTensor* self);
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::int32_t kCudaDevice = 2;
/// A library that takes the tensor renames its capsule.
constexpr const char* kUntaken = "dltensor";
constexpr const char* kUntakenVersioned = "dltensor_versioned";

// The capsule keeps the tensor, and releases it when it is destroyed.
py::tuple describe_tensor(const py::object& capsule) {
  const bool has_version = PyCapsule_IsValid(capsule.ptr(), kUntakenVersioned) != 0;
  const void* const managed =
      PyCapsule_GetPointer(capsule.ptr(), has_version ? kUntakenVersioned : kUntaken);
  if (managed == nullptr) throw py::error_already_set();
  const auto* const versioned = static_cast<const VersionedTensor*>(managed);
  if (has_version && versioned->major != 1) throw py::buffer_error("the tensor is not of DLPack 1");
  const Tensor& tensor =
      has_version ? versioned->tensor : static_cast<const ManagedTensor*>(managed)->tensor;
  const auto listed = [&](const std::int64_t* values) {
    return std::vector(values, values + (values != nullptr ? tensor.axes : 0));
  };
  return py::make_tuple(
      reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset, listed(tensor.shape),
      listed(tensor.strides), tensor.type_code, tensor.bits * tensor.lanes,
      !has_version || (versioned->flags & VersionedTensor::kReadOnlyOrCopied) == 0);
}

struct GpuMemory {
  std::shared_ptr<void> block;
};

// It holds nothing of Python's, since a library may release it on any thread.
py::object capsule_of(const GpuMemory& memory, const std::vector<std::int64_t>& shape,
                      std::uint8_t type_code, std::uint8_t bits, int device) {
  struct Owner {
    GpuMemory memory;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides;
    ManagedTensor tensor;
  };
  auto* const owner = new Owner{memory, shape, std::vector<std::int64_t>(shape.size(), 1), {}};
  const auto axes = static_cast<int>(shape.size());
  for (int i = axes - 1; i > 0; --i) owner->strides[i - 1] = owner->strides[i] * shape[i];
  owner->tensor = {{memory.block.get(), kCudaDevice, device, axes, type_code, bits, 1,
                    owner->shape.data(), owner->strides.data(), 0},
                   owner,
                   [](ManagedTensor* self) { delete static_cast<Owner*>(self->owner); }};
  return py::capsule(&owner->tensor, kUntaken, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kUntaken) == 0) return;
    auto* const tensor = static_cast<ManagedTensor*>(PyCapsule_GetPointer(capsule, kUntaken));
    tensor->release(tensor);
  });
}

}  // namespace

void bind_tensors(py::module_& module) {
  module.def("describe_tensor", describe_tensor);
  py::class_<GpuMemory>(module, "GpuMemory")
      .def(py::init([](std::size_t bytes, int device) {
        return GpuMemory{cellular::allocate_on_gpu(bytes, {.cuda_device = device})};
      }))
      .def("capsule", capsule_of);
}

}  // namespace cellmat
