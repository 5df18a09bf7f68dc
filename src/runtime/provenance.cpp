#include "runtime/provenance.hpp"

#include <clkit/error.hpp>

#include <algorithm>
#include <limits>

#include "runtime/storage.hpp"

namespace clkit::runtime {

std::exception_ptr Verdict::failure() {
  const std::scoped_lock lock{mutex_};
  if (is_known_) return failure_;
  const auto read = [&]<class T>(T index) {
    flag_->download(check_.call, std::as_writable_bytes(std::span{&index, 1}));
    if (index == std::numeric_limits<T>::lowest()) return;
    failure_ = std::make_exception_ptr(RangeError(
        detail::text("{}: index {} is outside an axis of {} elements", check_.call, index, check_.extent)));
  };
  check_.dtype == DType::int64 ? read(std::int64_t{}) : read(std::int32_t{});
  flag_.reset();
  is_known_ = true;
  return failure_;
}

void Provenance::inherit(const Storage& input) {
  if (!inherited) inherited = input.known_failure();
  if (input.provenance.verdicts.empty()) return;
  for (const std::shared_ptr<Verdict>& verdict : input.provenance.verdicts) {
    if (!std::ranges::contains(verdicts, verdict)) verdicts.push_back(verdict);
  }
  // Reading the verdicts bounds the list in a loop that never reads a result, at the price of a rare wait.
  constexpr std::size_t most_unread = 64;
  const bool reads_all = verdicts.size() > most_unread;
  std::erase_if(verdicts, [&](const std::shared_ptr<Verdict>& verdict) {
    if (!reads_all && !verdict->is_known()) return false;
    if (!inherited) inherited = verdict->failure();
    return true;
  });
}

}  // namespace clkit::runtime
