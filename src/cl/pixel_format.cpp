#include "cl/pixel_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "cl/errors.hpp"

namespace clkit {
namespace detail {
namespace {

struct OrderRow {
  ChannelOrder key;
  std::string_view name;
  std::uint8_t channels;
};

constexpr std::array<OrderRow, 10> channel_orders{{
    {ChannelOrder::r, "r", 1},
    {ChannelOrder::a, "a", 1},
    {ChannelOrder::rg, "rg", 2},
    {ChannelOrder::ra, "ra", 2},
    {ChannelOrder::rgb, "rgb", 1},  // Always packed into one number.
    {ChannelOrder::rgba, "rgba", 4},
    {ChannelOrder::bgra, "bgra", 4},
    {ChannelOrder::argb, "argb", 4},
    {ChannelOrder::intensity, "intensity", 1},
    {ChannelOrder::luminance, "luminance", 1},
}};

enum class KernelSees { floats, integers };

struct ChannelRow {
  ChannelType key;
  std::string_view name;
  ElementType stored;
  KernelSees kernel_sees = KernelSees::floats;
};

constexpr std::array<ChannelRow, 15> channel_types{{
    {ChannelType::snorm8, "snorm8", element_type<std::int8_t>},
    {ChannelType::snorm16, "snorm16", element_type<std::int16_t>},
    {ChannelType::unorm8, "unorm8", element_type<std::uint8_t>},
    {ChannelType::unorm16, "unorm16", element_type<std::uint16_t>},
    {ChannelType::unorm565, "unorm565", element_type<std::uint16_t>},
    {ChannelType::unorm555, "unorm555", element_type<std::uint16_t>},
    {ChannelType::unorm101010, "unorm101010", element_type<std::uint32_t>},
    {ChannelType::int8, "int8", element_type<std::int8_t>, KernelSees::integers},
    {ChannelType::int16, "int16", element_type<std::int16_t>, KernelSees::integers},
    {ChannelType::int32, "int32", element_type<std::int32_t>, KernelSees::integers},
    {ChannelType::uint8, "uint8", element_type<std::uint8_t>, KernelSees::integers},
    {ChannelType::uint16, "uint16", element_type<std::uint16_t>, KernelSees::integers},
    {ChannelType::uint32, "uint32", element_type<std::uint32_t>, KernelSees::integers},
    {ChannelType::float16, "float16", element_type<half>},
    {ChannelType::float32, "float32", element_type<float>},
}};

template <class Row, std::size_t N>
const Row* find_row(const std::array<Row, N>& table, decltype(Row::key) key) {
  for (const Row& row : table) {
    if (row.key == key) return &row;
  }
  return nullptr;
}

template <class Table, class Key>
std::string row_name(const Table& table, Key key) {
  const auto* const row = find_row(table, key);
  return row ? std::string{row->name} : text("{:#x}", static_cast<cl_uint>(key));
}

}  // namespace

std::optional<ElementType> pixel_type(ImageFormat format) {
  const OrderRow* const order = find_row(channel_orders, format.order);
  const ChannelRow* const channel = find_row(channel_types, format.type);
  if (!order || !channel) return std::nullopt;
  ElementType pixel = channel->stored;
  pixel.lanes = order->channels;
  pixel.size *= order->channels;
  return pixel;
}

ElementType known_pixel_type(std::string_view call, ImageFormat format) {
  if (const auto pixel = pixel_type(format)) return *pixel;
  throw TypeError{text("{}: {} is not an image format of OpenCL 1.2", call, to_string(format))};
}

std::array<std::uint32_t, 4> fill_color(std::string_view call, ImageFormat format, const Color& color) {
  const ChannelRow& channel = *find_row(channel_types, format.type);
  const double values = std::ldexp(1.0, static_cast<int>(8 * channel.stored.size));
  const double least = channel.stored.encoding == Encoding::signed_integer ? -values / 2 : 0;
  std::array<std::uint32_t, 4> bits{};
  std::ranges::transform(color, bits.begin(), [&](double value) {
    if (channel.kernel_sees == KernelSees::floats)
      return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    if (value != std::trunc(value) || value < least || value >= least + values) {
      throw RangeError{text("{}: a channel of {} cannot hold {}", call, channel.name, value)};
    }
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  });
  return bits;
}

}  // namespace detail

using namespace detail;

std::size_t ImageFormat::pixel_size() const {
  return known_pixel_type("ImageFormat::pixel_size", *this).size;
}

std::string to_string(ImageFormat format) {
  return row_name(channel_orders, format.order) + ' ' + row_name(channel_types, format.type);
}

}  // namespace clkit
