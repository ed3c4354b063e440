#pragma once

#include "runtime/host_executor.h"
#include "runtime/staging.h"

namespace cellular {

/// Checks a view that the host is to read itself.
template <class T>
Plane<const T> host_plane(std::string_view name, View<const T> view, int channels) {
  HostExecutor executor({.threads = 1});
  return Staging(executor).input(name, view, channels);
}

}  // namespace cellular
