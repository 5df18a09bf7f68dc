#pragma once

#include <stdexcept>
#include <string>

namespace clkit {

/// The base of every exception that clkit throws. The message names the call and the values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An offset, count, index or number is outside what is allowed.
class RangeError : public Error {
 public:
  using Error::Error;
};

/// Shapes or axes do not fit the operation.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An element type, dtype or kernel argument does not fit the operation.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// An object was used after it was released, closed or moved from.
class ReleasedError : public Error {
 public:
  using Error::Error;
};

/// A function that is being traced did something that a trace cannot record.
class CaptureError : public Error {
 public:
  using Error::Error;
};

/// OpenCL C source did not compile. The message holds the compiler's log.
class BuildError : public Error {
 public:
  using Error::Error;
};

/// The driver refused a mapping, and the caller ruled out the fallback.
class MapFailure : public Error {
 public:
  using Error::Error;
};

/// An allocation failed although clkit freed all that it could. Existing objects keep their contents.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Host and device disagree on byte order in a way that clkit cannot convert.
class ByteOrderError : public Error {
 public:
  using Error::Error;
};

/// A file is damaged, or is not of a kind that clkit reads.
class FormatError : public Error {
 public:
  using Error::Error;
};

/// The driver returned an error code that no other exception covers.
class CLError : public Error {
 public:
  /// Pairs a complete message with the driver's code.
  CLError(const std::string& message, int code) : Error(message), code_(code) {}

  /// The driver's code, such as CL_INVALID_VALUE.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace clkit
