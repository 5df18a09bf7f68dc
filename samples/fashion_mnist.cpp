// Trains a perceptron to name pictures of clothes, saves it and loads it again:
// fashion_mnist [DATA_FOLDER [MODEL.safetensors]]
//
// The data is Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf of Zalando Research (2017, MIT
// licence): https://github.com/zalandoresearch/fashion-mnist. Debian has it as dataset-fashion-mnist.

#include <zlib.h>

#include <clkit/clkit.hpp>

#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>

using namespace clkit;

namespace {

constexpr int epochs = 4, batch_size = 128;
constexpr int pixels = 28 * 28, hidden_units = 256, classes = 10;

/// A gzipped IDX file of bytes: the numbers 0, 0, 8 and the rank, each extent in big-endian, and the values.
Tensor load_idx(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{gzopen(path.string().c_str(), "rb"), gzclose};
  if (!file) throw Error{"cannot open " + path.string()};
  const auto read = [&](std::size_t count) {
    std::vector<std::uint8_t> bytes(count);
    if (gzfread(bytes.data(), 1, count, file.get()) != count)
      throw FormatError{path.string() + " is damaged"};
    return bytes;
  };
  const auto number = [&] {
    const std::vector<std::uint8_t> b = read(4);
    return std::int64_t{b[0]} << 24 | b[1] << 16 | b[2] << 8 | b[3];
  };
  const std::int64_t magic = number();
  Shape shape{number()};
  if (magic == 0x803 && number() == 28 && number() == 28) shape.push_back(pixels);
  if ((magic != 0x801 && shape.rank() == 1) || shape[0] > 1'000'000)
    throw FormatError{path.string() + " holds no labels or pictures of Fashion-MNIST's kind"};
  return tensor(read(shape.count()), shape);
}

struct Examples {
  Tensor images, labels;
  auto members() { return std::tie(images, labels); }
};

Examples load_examples(const std::filesystem::path& folder, const std::string& set) {
  return {load_idx(folder / (set + "-images-idx3-ubyte.gz")),
          load_idx(folder / (set + "-labels-idx1-ubyte.gz"))};
}

using Model = std::map<std::string, Tensor>;

Model initial_model(const Tensor& key) {
  const auto [first, second] = random::split(key);
  return {{"hidden.weight", random::normal(first, {pixels, hidden_units}) * std::sqrt(2.0 / pixels)},
          {"hidden.bias", zeros({hidden_units})},
          {"output.weight", random::normal(second, {hidden_units, classes}) * std::sqrt(1.0 / hidden_units)},
          {"output.bias", zeros({classes})}};
}

Tensor scores(const Model& model, const Tensor& images) {
  const Tensor hidden =
      relu(matmul(images / 255.0 - 0.3, model.at("hidden.weight")) + model.at("hidden.bias"));
  return matmul(hidden, model.at("output.weight")) + model.at("output.bias");
}

Tensor cross_entropy(const Model& model, const Examples& batch) {
  return -mean(take_along_axis(log_softmax(scores(model, batch.images)), expand_dims(batch.labels, 1)));
}

constexpr Adam adam{.rate = 0.002};
using Training = std::pair<Model, Adam::State<Model>>;

/// One pass over the examples in a random order. Returns the mean loss too.
std::pair<Training, Tensor> train_epoch(const Training& start, const Examples& examples, const Tensor& key) {
  const std::int64_t batches = examples.labels.size() / batch_size;
  const Tensor order = random::permutation(key, examples.labels.size())[Slice{0, batches * batch_size}];
  const auto step = [&](const Training& training, const Tensor& chosen) {
    const auto& [model, state] = training;
    const Examples batch = tree_map([&](const Tensor& all) { return take(all, chosen, 0); }, examples);
    const auto [loss, gradient] = value_and_grad(cross_entropy)(model, batch);
    return std::pair{adam.step(model, gradient, state, 1 - state.steps / (epochs * batches)), loss};
  };
  const auto [end, losses] = scan(step, start, reshape(order, {batches, batch_size}));
  return {end, mean(losses)};
}

}  // namespace

int main(int argc, char** argv) try {
  const auto start = std::chrono::steady_clock::now();
  const std::filesystem::path folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  const std::filesystem::path file = argc > 2 ? argv[2] : "fashion_mnist.safetensors";
  const Device device = default_device();
  std::cout << "device: " << device.name() << '\n' << std::fixed;
  const Examples train = load_examples(folder, "train");
  const Examples test = load_examples(folder, "t10k");

  const auto epoch = jit(train_epoch);
  const auto predict =
      jit([](const Model& model, const Tensor& images) { return argmax(scores(model, images), 1); });
  Training training{jit(initial_model)(random::key(0)), {}};
  training.second = adam.init(training.first);
  std::size_t early_peak = 0;
  for (int i = 1; i <= epochs; ++i) {
    Tensor loss;
    std::tie(training, loss) = epoch(training, train, random::key(i));
    const auto accuracy = mean(predict(training.first, test.images) == test.labels).item<float>();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << "epoch " << i << '/' << epochs << std::setprecision(3) << "  loss " << loss
              << std::setprecision(1) << "  test accuracy " << 100 * accuracy << "%  " << elapsed.count()
              << " s\n"
              << std::flush;
    if (i == 2) early_peak = device.stats().peak_bytes;
  }
  const std::size_t peak = device.stats().peak_bytes;
  std::cout << "memory " << (peak == early_peak ? "stayed flat" : "grew") << ": " << (peak >> 20U)
            << " MiB at most\n";

  save_safetensors(file, training.first, {{"data", "Fashion-MNIST"}});
  const Model reloaded = load_safetensors(file);
  const bool agrees =
      all(predict(reloaded, test.images) == predict(training.first, test.images)).item<bool>();
  std::cout << "saved " << file.string() << "; reloaded, it makes " << (agrees ? "the same" : "other")
            << " predictions\n";
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
