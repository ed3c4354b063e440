// Keeps an exception with the unwinder that threw it. Every shared library of ours links this.
//
// A process can hold two unwinders: libgcc's, and libunwind's, which GStreamer brings. The loader
// gives each library the one that it finds first at that moment. So after `import cv2` and then
// GStreamer, libstdc++ throws with one, we would resume after a destructor with the other, and the
// process would abort. Linking either one in would only break the opposite order. Instead, the
// linker's --wrap sends our calls here, and libstdc++ carries on with whichever it has.
#include <cxxabi.h>
#include <unwind.h>

#include <exception>

[[noreturn]] void real_resume(_Unwind_Exception* thrown) asm("__real__Unwind_Resume");
[[noreturn]] void wrapped_resume(_Unwind_Exception* thrown) asm("__wrap__Unwind_Resume");

void wrapped_resume(_Unwind_Exception* thrown) {
  // Such as a thread's cancellation. The C++ ABI marks its own exceptions with "C++".
  constexpr unsigned kCpp = 'C' << 16 | '+' << 8 | '+';
  if ((thrown->exception_class >> 8 & 0xFFFFFF) != kCpp) real_resume(thrown);

  // A destructor in this function would call it again. So the pointer outlives the call, and is
  // passed as the ABI passes it anyway: by its address.
  static thread_local std::exception_ptr in_flight;
  abi::__cxa_begin_catch(thrown);
  in_flight = std::current_exception();
  abi::__cxa_end_catch();
  const auto rethrow = reinterpret_cast<void (*)()>(&std::rethrow_exception);
  reinterpret_cast<void (*)(std::exception_ptr*)>(rethrow)(&in_flight);
  __builtin_unreachable();
}
