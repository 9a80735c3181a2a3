#include "Elasticity/Solids.h"
#include "Elasticity/Deformations.h"
#include "Intake/Meshes/Meshes.h"
#include "Intake/Pieces.h"
#include "Intake/Planes.h"
#include "Intake/Surfaces/ClosedSurface.h"

#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include <cfloat>

namespace arete {
namespace {

arete_values WithComponents(const arete_values &values, const std::string &property,
                            int components) {
  if (values.stride != components)
    throw UserError(property + " must have " + std::to_string(components) +
                    " components. Make such an array with Calculator.");
  return values;
}

class ScanSolid : public Solid {
public:
  ScanSolid(const Team &team, Scan scan, std::vector<Block> blocks, const SolidOptions &options)
      : Ranks(team), Given(std::move(scan)), Blocks(std::move(blocks)),
        Values(team, this->Given.Image, this->Given.Scalars) {
    this->Threshold = this->Given.Threshold;
    this->View.image = &this->Values.View;
    this->View.fields_at_corners = this->Values.OnCells;
    if (options.Source == ARETE_MODULUS_TABLE)
      this->View.moduli = this->OnSamples(options.Labels, "MaterialArray", 1);
    else if (options.Source != ARETE_MODULUS_CONSTANT)
      this->View.moduli = this->OnSamples(options.Moduli, "ModulusArray", 1);
    this->View.body_forces = this->OnSamples(options.BodyForces, "BodyForceArray", 3);
    this->View.temperatures = this->OnSamples(options.Temperatures, "TemperatureArray", 1);
  }

  arete_values OnPoints(const std::string &name, bool /*marks*/) override {
    vtkImageData *image = this->Given.Image;
    const auto array =
        JoinArrays(this->Ranks, image ? std::vector<Block>{{image}} : std::vector<Block>{},
                   vtkDataObject::POINT, name);
    return this->Memory.ValuesOrNone(array);
  }

  void Deform(arete_elasticity_result &result, double /*scale*/) override {
    this->Given.Grid->Spread(this->Given.Image, AdoptPointArrays(result));
    for (const Block &block : this->Blocks)
      ActivateResults(block.Set()->GetPointData());
  }

private:
  arete_values OnSamples(const ArrayChoice &choice, const std::string &property, int components) {
    if (!choice.IsSet() || !this->Given.Image)
      return {};
    const ChosenArray chosen = FindArray(choice, this->Given.Image, property);
    const arete_values values =
        WithComponents(this->Memory.Values(chosen.Array), property, components);
    if (chosen.OnCells != this->Values.OnCells)
      throw UserError(property + " and Scalars must both be point arrays, or both cell arrays. "
                                 "Convert one of them.");
    return values;
  }

  const Team &Ranks;
  Scan Given;
  std::vector<Block> Blocks;
  Samples Values;
  Views Memory;
};

class SurfaceSolid : public Solid {
public:
  SurfaceSolid(const Team &team, const std::vector<Block> &blocks, const SolidOptions &options)
      : Blocks(blocks), Surface(team, blocks), InPieces(team.Several()) {
    this->View.surface = &this->Surface.View;
    if (options.BodyForces.IsSet())
      throw UserError(
          "BodyForceArray must be a vector on the samples of an image, or on a mesh. For "
          "a surface, use Gravity.");
    if (!options.Temperatures.IsSet())
      return;
    const arete_values values = this->Surface.OnPoints(options.Temperatures.Name);
    if (!values.data)
      throw UserError("The surface has no numeric point array named '" + options.Temperatures.Name +
                      "'. Choose another for TemperatureArray, or apply Cell Data to Point Data.");
    this->View.temperatures = WithComponents(values, "TemperatureArray", 1);
  }

  arete_values OnPoints(const std::string &name, bool /*marks*/) override {
    return this->Surface.OnPoints(name);
  }

  void Deform(arete_elasticity_result &result, double scale) override {
    DeformSurface(result, scale, this->Surface, this->Blocks);
    for (const Block &block : this->Blocks)
      if (auto *polygons = vtkPolyData::SafeDownCast(block.Data); polygons && this->InPieces)
        polygons->RemoveGhostCells();
  }

private:
  std::vector<Block> Blocks;
  ClosedSurface Surface;
  bool InPieces;
};

class MeshSolid : public Solid {
public:
  // `elements` are the blocks, or copies of them in which more cells are hidden.
  MeshSolid(const Team &team, std::vector<Block> blocks, const std::vector<Block> &elements,
            const SolidOptions &options)
      : Blocks(std::move(blocks)), Mesh(team, elements) {
    this->View.mesh = &this->Mesh.View;
    if (options.Source == ARETE_MODULUS_TABLE)
      this->View.moduli = options.Labels.IsSet() ? this->Find(options.Labels, "MaterialArray", 1)
                                                 : this->Mesh.BlockNumbers();
    else if (options.Source != ARETE_MODULUS_CONSTANT)
      this->View.moduli = this->Find(options.Moduli, "ModulusArray", 1);
    this->View.body_forces =
        this->Find(options.BodyForces, "BodyForceArray", 3, &this->View.body_forces_at_points);
    this->View.temperatures =
        this->Find(options.Temperatures, "TemperatureArray", 1, &this->View.temperatures_at_points);
  }

  arete_values OnPoints(const std::string &name, bool marks) override {
    return this->Mesh.OnPoints(name, marks);
  }

  void Deform(arete_elasticity_result &result, double scale) override {
    const auto arrays = AdoptPointArrays(result);
    for (int i = 0; i < arrays->GetNumberOfArrays(); i++)
      this->Mesh.Complete(arrays->GetArray(i));
    if (this->Assembled)
      this->Assembled->Grid->Spread(this->Assembled->Image, arrays);
    vtkIdType first = 0;
    for (const Block &block : this->Blocks) {
      if (this->Assembled)
        ActivateResults(block.Set()->GetPointData());
      else
        DeformBlock(arrays, first, scale, block.Set());
      first += block.Set()->GetNumberOfPoints();
    }
  }

  std::optional<Scan> Assembled; // if the mesh is its image
  std::vector<vtkSmartPointer<vtkDataSet>> Copies;

private:
  // A cell array, or a point array if `onPoints` is given.
  arete_values Find(const ArrayChoice &choice, const std::string &property, int components,
                    bool *onPoints = nullptr) {
    if (!choice.IsSet())
      return {};
    arete_values values = this->Mesh.OnElements(choice.Name);
    if (onPoints && (!values.data || !choice.OnCells)) {
      const arete_values ofPoints = this->Mesh.OnPoints(choice.Name);
      *onPoints = ofPoints.data != nullptr;
      values = *onPoints ? ofPoints : values;
    }
    if (!values.data)
      throw UserError("The mesh has no numeric " + std::string(onPoints ? "" : "cell ") +
                      "array named '" + choice.Name + "'. Choose another for " + property +
                      (onPoints ? "." : ", or apply Point Data to Cell Data."));
    return WithComponents(values, property, components);
  }

  std::vector<Block> Blocks;
  ElementMesh Mesh;
};

// A scan that voxels cannot stand for.
std::unique_ptr<Solid> CellsAboveThreshold(Run &run, Scan scan, const std::vector<Block> &blocks,
                                           SolidOptions options) {
  const bool nested = scan.Grid && scan.Grid->Nested;
  if (nested && run.Ranks.Several())
    throw UserError("Flat cells of several sizes cannot be joined on several ranks. Apply Resample "
                    "To Image first.");
  if (options.Source == ARETE_MODULUS_TABLE && !options.Scan.IsThresholdSet && !scan.IsBesideMesh)
    scan.Threshold = -FLT_MAX;
  else if (scan.Threshold == ARETE_AUTOMATIC ||
           (scan.Is == Scan::Uneven && !options.Scan.IsThresholdSet)) {
    const SolidThreshold chosen =
        ChooseSolidThreshold(run, scan, blocks, options.Source != ARETE_MODULUS_CONSTANT);
    run.Warn(chosen.Warnings);
    scan.Threshold = chosen.Value;
  }
  for (ArrayChoice *choice : {&options.Moduli, &options.Labels})
    *choice =
        choice->IsSet() || !scan.Scalars.OnCells || scan.IsBesideMesh ? *choice : scan.Scalars;
  std::vector<vtkSmartPointer<vtkDataSet>> copies;
  std::vector<Block> elements = nested ? std::vector<Block>{{scan.Image}} : blocks;
  for (Block &block : elements)
    block.Data = copies.emplace_back(HideBackground(scan, block.Set()));
  auto solid = std::make_unique<MeshSolid>(run.Ranks, blocks, elements, options);
  solid->Copies = copies;
  solid->Threshold = scan.Threshold;
  if (nested)
    solid->Assembled = scan;
  return solid;
}

// A mesh of equal voxels, such as the filter Threshold leaves, is all solid, and its gaps are
// pores.
void FillVoxels(const std::vector<Block> &blocks, Scan &scan, SolidOptions &options) {
  for (ArrayChoice *choice : {&options.Moduli, &options.Labels})
    *choice = choice->IsSet() ? *choice : scan.Scalars;
  scan.Scalars = {"AreteShape", true};
  for (const Block &block : blocks) {
    const auto ones = NewArray<uint8_t>(scan.Scalars.Name.c_str(), block.Set()->GetNumberOfCells());
    ones->FillValue(1);
    block.Set()->GetCellData()->AddArray(ones);
  }
  scan.Is = Scan::Regular;
  scan.Image = scan.Grid->Assemble();
  scan.Threshold = 1;
  scan.IsAllShape = true;
}

} // namespace

std::unique_ptr<Solid> TakeSolid(Run &run, const std::vector<Block> &blocks, SolidOptions options) {
  const Team &team = run.Ranks;
  std::vector<Block> highest = blocks;
  const int dimension = KeepHighestDimension(team, highest);
  for (const ArrayChoice *choice :
       {&options.Moduli, &options.Labels, &options.BodyForces, &options.Temperatures})
    options.Scan.UsesCellArrays |= choice->IsSet() && choice->OnCells;
  const Scan scan = FindScan(run, highest, options.Scan);
  if (scan.Is == Scan::None && dimension == 2 && !PlaneOfFaces(team, highest))
    return std::make_unique<SurfaceSolid>(team, blocks, options);
  if (scan.Is == Scan::None)
    return std::make_unique<MeshSolid>(team, blocks, blocks, options);
  if (team.Any(highest.size() < blocks.size()))
    run.Warn("The blocks beside the scan have no volume, and were skipped.");
  const bool onCells =
      team.Any(!highest.empty() &&
               LookUp(scan.Scalars, scan.Image ? scan.Image.Get() : highest[0].Data).OnCells);
  std::unique_ptr<Solid> solid =
      scan.Is == Scan::Uneven || (onCells && dimension == 2) ||
              (options.NeedsMesh && !scan.Grid->OfImages && !scan.Grid->Nested)
          ? CellsAboveThreshold(run, scan, highest, options)
          : std::make_unique<ScanSolid>(team, scan, highest, options);
  solid->Scalars = scan.IsAllShape ? "" : scan.Scalars.Name;
  return solid;
}

std::unique_ptr<Solid> TakeScan(Run &run, std::vector<Block> blocks, SolidOptions options) {
  const size_t given = blocks.size();
  const int dimension = KeepHighestDimension(run.Ranks, blocks);
  Scan scan = FindScan(run, blocks, options.Scan);
  if (scan.Is == Scan::None && scan.Grid && scan.Grid->OfVoxels && dimension == 3)
    FillVoxels(blocks, scan, options);
  if (scan.Is != Scan::Regular && dimension == 3)
    throw UserError("This filter needs an image whose scalars tell the solid from its pores. Apply "
                    "Resample To Image first.");
  if (scan.Is != Scan::Regular)
    throw UserError("This filter needs an image, and the input has no volume. Fill one first, for "
                    "example with Point Volume Interpolator.");
  if (run.Ranks.Any(blocks.size() < given))
    run.Warn("The blocks beside the scan have no volume, and were skipped.");
  auto solid = std::make_unique<ScanSolid>(run.Ranks, scan, blocks, options);
  solid->Scalars = scan.IsAllShape ? "" : scan.Scalars.Name;
  return solid;
}

} // namespace arete
