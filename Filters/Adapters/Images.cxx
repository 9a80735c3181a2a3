#include "Images.h"
#include "Run.h"
#include "Versions.h"
#include "Visible.h"
#include "arete/probe.h"

#include <vtkBoundingBox.h>
#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkResampleToImage.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace arete {
namespace {

constexpr double MostResamples = 512.0 * 512 * 512;

// VTK's search for a sample's cell also looks at the points that no cell uses.
vtkBoundingBox FiniteBounds(const std::vector<vtkDataSet *> &blocks) {
  vtkBoundingBox box;
  for (vtkDataSet *block : blocks) {
    for (vtkIdType id = 0; id < block->GetNumberOfPoints(); id++)
      FinitePoint(block, id);
    box.AddBox(VisibleBounds(block));
  }
  if (!box.IsValid())
    throw UserError("All cells of the grid are hidden. Remove vtkGhostType with Pass Arrays.");
  return box;
}

bool IsFlat(const vtkBoundingBox &box, int axis) {
  return box.GetLength(axis) <= 1e-9 * box.GetMaxLength();
}

// A sheet of cells that lies askew would pass between the samples.
void RequireFilledBounds(const std::vector<vtkDataSet *> &blocks, const vtkBoundingBox &box) {
  int flat = 0;
  for (int axis = 0; axis < 3; axis++)
    flat += IsFlat(box, axis);
  for (vtkDataSet *block : blocks)
    for (vtkIdType cell = 0; cell < block->GetNumberOfCells(); cell++)
      if (block->GetCellType(cell) != VTK_EMPTY_CELL &&
          DimensionOfCell(block->GetCellType(cell)) + flat >= 3)
        return;
  throw UserError("The grid has no volume, and does not lie in an axis plane. Turn it into one "
                  "with Transform.");
}

// Cubic samples, about twice as fine along each axis as the input's points.
std::array<int, 3> ChooseDimensions(const vtkBoundingBox &box, double points, const int wanted[3]) {
  int extended = 0;
  double measure = 1;
  for (int axis = 0; axis < 3; axis++) {
    extended += !IsFlat(box, axis);
    measure *= IsFlat(box, axis) ? 1 : box.GetLength(axis) / box.GetMaxLength();
  }
  const double samples = std::clamp(points * (1 << extended), 4096.0, 8e6);
  const double spacing =
      box.GetMaxLength() * std::pow(measure / samples, 1.0 / std::max(extended, 1));
  std::array<int, 3> dimensions{1, 1, 1};
  for (int axis = 0; axis < 3; axis++)
    if (!IsFlat(box, axis))
      dimensions[axis] = wanted[axis] > 0
                             ? wanted[axis]
                             : static_cast<int>(std::clamp(
                                   std::round(box.GetLength(axis) / spacing) + 1, 2.0, 8192.0));
  return dimensions;
}

// VTK ends the process when it runs out of memory here.
void RequireRoom(const std::vector<vtkDataSet *> &blocks, double samples) {
  if (samples > MostResamples)
    throw UserError("SamplingDimensions asks for more than 512^3 samples. Lower it.");
  double widest = 0;
  for (vtkDataSet *block : blocks) {
    double bytes = 3; // the mask and two ghost arrays
    for (vtkFieldData *arrays :
         {block->GetAttributes(vtkDataObject::POINT), block->GetAttributes(vtkDataObject::CELL)})
      for (int i = 0; i < arrays->GetNumberOfArrays(); i++)
        if (vtkDataArray *array = arrays->GetArray(i))
          bytes += array->GetNumberOfComponents() * array->GetDataTypeSize();
    widest = std::max(widest, bytes);
  }
  // Blocks are probed into a second image.
  const double needed = samples * widest * (blocks.size() > 1 ? 2 : 1),
               available = arete_available_memory();
  if (needed <= available)
    return;
  std::ostringstream text;
  text.precision(3);
  text << "Resampling needs about " << needed / 1e9 << " GB of memory, and " << available / 1e9
       << " GB are available. Lower SamplingDimensions, or remove arrays with Pass Arrays.";
  throw UserError(text.str());
}

} // namespace

arete_grid GridOf(vtkImageData *image, bool cells) {
  arete_grid grid{};
  const int *extent = image->GetExtent();
  double first[3];
  for (size_t axis = 0; axis < 3; axis++) {
    const int64_t points = int64_t{extent[2 * axis + 1]} - extent[2 * axis] + 1;
    const bool centred = cells && points > 1;
    grid.size[axis] = std::max<int64_t>(points - centred, 0);
    first[axis] = extent[2 * axis] + (centred ? 0.5 : 0);
    double spacing = image->GetSpacing()[axis];
    // Readers leave the spacing of a flat axis at 0.
    if (points == 1 && spacing == 0)
      spacing = std::max(std::abs(image->GetSpacing()[(axis + 1) % 3]),
                         std::abs(image->GetSpacing()[(axis + 2) % 3]));
    for (int row = 0; row < 3; row++)
      grid.step[axis][row] =
          spacing * image->GetDirectionMatrix()->GetElement(row, static_cast<int>(axis));
  }
  image->TransformContinuousIndexToPhysicalPoint(first, grid.origin);
  return grid;
}

arete_image ImageView(Views &views, vtkImageData *image, ChosenArray chosen, int component) {
  return {GridOf(image, chosen.OnCells), views.Values(chosen.Array, component),
          views.Hidden(image, chosen.OnCells)};
}

ImageOrSurface::ImageOrSurface(vtkAlgorithm *filter, vtkDataSet *input, const std::string &name) {
  if (auto *image = vtkImageData::SafeDownCast(input)) {
    this->IsImage = true;
    this->Scalars = FindArray(filter, 0, image, "Scalars");
    RequireScalar(this->Scalars.Array, "Scalars");
    this->Samples = ImageView(this->Memory, image, this->Scalars);
  } else if (auto *surface = vtkPolyData::SafeDownCast(input)) {
    this->Polygons = VisibleSurface(this->Memory, surface);
  } else {
    throw UserError(name + " needs an image or a closed surface, and the input is a " +
                    input->GetClassName() + ". Apply Extract Surface or Resample To Image first.");
  }
}

vtkSmartPointer<vtkImageData> AsImage(vtkDataObject *input, const int dimensions[3]) {
  if (!vtkCompositeDataSet::SafeDownCast(input))
    RequireDataSet(input, "This filter");
  const std::vector<vtkDataSet *> blocks = vtkCompositeDataSet::GetDataSets(input);
  if (blocks.size() == 1 && vtkImageData::SafeDownCast(blocks[0]))
    return vtkImageData::SafeDownCast(blocks[0]);
  const auto isGrid = [](vtkDataSet *block) {
    return !block->IsA("vtkPolyData") && block->GetNumberOfCells() > 0;
  };
  if (std::none_of(blocks.begin(), blocks.end(), isGrid))
    throw UserError(std::string("This filter needs an image or a grid, and the input is a ") +
                    input->GetClassName() +
                    " without one. Sample it first, for example with Resample To Image.");
  if (*std::min_element(dimensions, dimensions + 3) < 0)
    throw UserError("SamplingDimensions is negative. Use the number of samples along each axis, or "
                    "0 for a default.");
  vtkBoundingBox box = FiniteBounds(blocks);
  RequireFilledBounds(blocks, box);
  std::array<int, 3> chosen = ChooseDimensions(
      box, static_cast<double>(input->GetNumberOfElements(vtkDataObject::POINT)), dimensions);
  RequireRoom(blocks, 1.0 * chosen[0] * chosen[1] * chosen[2]);
  // A copy, so that the input stays out of the inner pipeline.
  auto copy = vtk::TakeSmartPointer(input->NewInstance());
  copy->ShallowCopy(input);
  vtkNew<vtkResampleToImage> resample;
  resample->SetInputDataObject(copy);
  resample->SetSamplingDimensions(chosen.data());
  // A little less, or rounding would leave the outermost samples without a cell.
  double bounds[6];
  box.ScaleAboutCenter(1 - 1e-6);
  box.GetBounds(bounds);
  resample->UseInputBoundsOff();
  resample->SetSamplingBounds(bounds);
  resample->Update();
  resample->GetOutput()->GetPointData()->RemoveArray(resample->GetMaskArrayName());
  return resample->GetOutput();
}

void ProbeArrays(vtkImageData *image, const arete_execution &execution, vtkPolyData *target) {
  const arete_execution quiet{execution.backend, execution.threads, nullptr, nullptr};
  for (const bool cells : {false, true}) {
    vtkDataSetAttributes *attributes =
        image->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
    for (int i = 0; i < attributes->GetNumberOfArrays(); i++) {
      vtkDataArray *array = attributes->GetArray(i);
      if (!array || !array->GetName() ||
          array == attributes->GetArray(vtkDataSetAttributes::GhostArrayName()) ||
          target->GetPointData()->HasArray(array->GetName()) ||
          array->GetNumberOfTuples() !=
              (cells ? image->GetNumberOfCells() : image->GetNumberOfPoints()))
        continue;
      auto probed = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(
          array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : array->GetDataType()));
      probed->SetName(array->GetName());
      probed->SetNumberOfComponents(array->GetNumberOfComponents());
      probed->SetNumberOfTuples(target->GetNumberOfPoints());
      Views views;
      const arete_image source{GridOf(image, cells), views.Values(array), nullptr};
      const arete_points points = views.Points(target);
      arete_status status;
      arete_probe(&source, &points, &quiet, probed->GetVoidPointer(0), &status);
      Check(status);
      target->GetPointData()->AddArray(probed);
    }
  }
}

} // namespace arete
