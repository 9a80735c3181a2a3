#include "Elasticity/Materials.h"
#include "Intake/Blocks.h"

#include <cmath>

namespace arete {
namespace {

struct Preset {
  double Modulus, PoissonRatio, Density, Expansion; // in Pa, kg/m³ and 1/K
};
constexpr Preset Presets[] = {{210e9, 0.30, 7850, 12e-6},  // steel
                              {70e9, 0.33, 2700, 23e-6},   // aluminium
                              {193e9, 0.29, 8000, 17e-6},  // stainless steel, austenitic
                              {114e9, 0.34, 4430, 8.6e-6}, // titanium, Ti-6Al-4V
                              {117e9, 0.34, 8940, 17e-6},  // copper
                              {2.2e9, 0.35, 1050, 90e-6},  // ABS
                              {3.5e9, 0.36, 1240, 68e-6},  // PLA
                              {2.35e9, 0.37, 1200, 67e-6}, // polycarbonate
                              {30e9, 0.20, 2400, 10e-6}};  // concrete

// In metres and newtons. With seconds they give the unit of mass.
struct UnitSystem {
  double Length, Force;
};
constexpr UnitSystem UnitSystems[] = {{1e-3, 1}, {1, 1}, {0.0254, 0.45359237 * 9.80665}};

template <typename Entry, int Count>
const Entry &Chosen(const Entry (&entries)[Count], int first, int number, const char *property) {
  if (number < first || number >= first + Count)
    throw UserError(std::string(property) + " is " + std::to_string(number) +
                    ", which names none. Choose one from its list.");
  return entries[number - first];
}

} // namespace

void ApplyPreset(int material, int units, arete_elasticity_options &options) {
  const Preset &preset = Chosen(Presets, 1, material, "Material");
  const auto [length, force] = Chosen(UnitSystems, 0, units, "Units");
  options.youngs_modulus = preset.Modulus * length * length / force;
  options.poisson_ratio = preset.PoissonRatio;
  options.density = preset.Density * std::pow(length, 4) / force;
  if (options.expansion_count == 0 ||
      (options.expansion_count == 1 && *options.thermal_expansions == 0)) {
    options.thermal_expansions = &preset.Expansion;
    options.expansion_count = 1;
  }
}

void ReportPreset(const arete_elasticity_options &options, vtkFieldData *fields) {
  AddField(fields, "AppliedYoungsModulus", options.youngs_modulus);
  AddField(fields, "AppliedPoissonRatio", options.poisson_ratio);
  AddField(fields, "AppliedDensity", options.density);
}

void CheckYieldStrength(double strength) {
  if (!(strength >= 0) || std::isinf(strength))
    throw UserError(
        "YieldStrength is negative or not finite. Use a positive stress, or 0 for none.");
}

double SafetyFactor(double strength, double vonMises) {
  constexpr double Largest = 1e6;
  return strength < Largest * vonMises ? strength / vonMises : Largest;
}

void AddSafetyFactors(double strength, vtkDataObject *data) {
  for (const Block &block : BlocksOf(data))
    for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL}) {
      vtkDataSetAttributes *arrays = block.Data->GetAttributes(kind);
      auto *stress = arrays ? vtkFloatArray::SafeDownCast(arrays->GetArray("VonMises")) : nullptr;
      if (!stress)
        continue;
      const auto factors = NewArray<float>("SafetyFactor", stress->GetNumberOfValues());
      ForEach(stress->GetNumberOfValues(), [&](vtkIdType i) {
        factors->SetValue(i, static_cast<float>(SafetyFactor(strength, stress->GetValue(i))));
      });
      arrays->AddArray(factors);
    }
}

} // namespace arete
