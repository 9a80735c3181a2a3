#include "Intake/Tables.h"
#include "Common/Outputs.h"
#include "Common/Run.h"

#include <vtkTable.h>
#include <vtkVariant.h>

#include <cctype>
#include <cmath>
#include <locale>
#include <map>
#include <sstream>

namespace arete {
namespace {

using Names = std::vector<std::string>;

// Without the byte order mark, spaces and quotes that spreadsheets put around a field.
std::string Trimmed(std::string text) {
  for (const std::string mark : {"\xEF\xBB\xBF", "\xC2\xA0"})
    for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark))
      text.replace(at, mark.size(), " ");
  const char *blank = " \t\r\n\"";
  text.erase(text.find_last_not_of(blank) + 1);
  return text.erase(0, text.find_first_not_of(blank));
}

std::string Folded(const std::string &name) {
  std::string text = Trimmed(name);
  for (char &letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

Names ColumnNames(vtkTable *table) {
  Names names;
  for (vtkIdType i = 0; i < table->GetNumberOfColumns(); i++)
    names.emplace_back(table->GetColumnName(i) ? table->GetColumnName(i) : "");
  return names;
}

std::string DescribeColumns(const Names &names) {
  const size_t shown = std::min<size_t>(names.size(), 20);
  std::string text = "The table has";
  for (size_t i = 0; i < shown; i++)
    text += (i ? ", '" : " '") + names[i].substr(0, 80) + "'";
  return text + (shown < names.size() ? " and more." : ".");
}

bool IsNumber(const std::string &text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && stream.eof();
}

std::string TextAt(vtkTable *table, vtkIdType column, vtkIdType row) {
  vtkAbstractArray *values = table->GetColumn(column);
  return row < values->GetNumberOfValues() ? Trimmed(values->GetVariantValue(row).ToString()) : "";
}

constexpr vtkIdType RowsJudged = 12;

// Rows that were not split have several numbers in their first field.
std::string UnsplitSeparator(vtkTable *table) {
  const vtkIdType last = std::min(table->GetNumberOfRows(), RowsJudged) - 1;
  for (const auto &[separator, name] : {std::pair{';', "semicolons"},
                                        {'\t', "tabs"},
                                        {'|', "vertical bars"},
                                        {',', "commas"},
                                        {' ', "spaces"}})
    for (vtkIdType row = std::max<vtkIdType>(last - 2, 0); row <= last; row++) {
      std::istringstream fields(TextAt(table, 0, row));
      int numbers = 0;
      for (std::string field; std::getline(fields, field, separator);)
        numbers += IsNumber(Trimmed(field));
      const bool inHeader = ColumnNames(table)[0].find(separator) != std::string::npos;
      if ((table->GetNumberOfColumns() == 1 && numbers > 1) ||
          (inHeader && separator != ' ' && separator != ','))
        return name;
    }
  return "";
}

// The names then stand among the first rows, as text above the numbers of a column.
bool HasHeaderInRows(vtkTable *table) {
  const vtkIdType rows = std::min(table->GetNumberOfRows(), RowsJudged);
  for (vtkIdType row = 0; row + 1 < rows; row++) {
    bool names = true, numbers = false;
    for (vtkIdType column = 0; column < table->GetNumberOfColumns(); column++) {
      const std::string text = TextAt(table, column, row);
      names &= !IsNumber(text);
      numbers |= !text.empty() && IsNumber(TextAt(table, column, rows - 1));
    }
    if (names && numbers)
      return true;
  }
  return false;
}

// The name with one "min" or "max" swapped for the other, wherever that begins or ends a word.
Names PartnersOf(const std::string &name, const char *own, const char *opposite) {
  Names partners;
  const std::string text = Folded(name);
  const auto isLetter = [&](size_t at) {
    return at < text.size() && text[at] >= 'a' && text[at] <= 'z';
  };
  for (size_t at = text.find(own); at != std::string::npos; at = text.find(own, at + 1))
    if (at == 0 || !isLetter(at - 1) || !isLetter(at + 3) || text.compare(at + 3, 4, "imum") == 0)
      partners.push_back(std::string(text).replace(at, 3, opposite));
  return partners;
}

// In the order of their names, so that two tables agree, and x, y, z meet the axes of a data set.
void GuessColumns(const Names &names, Names &minimum, Names &maximum) {
  std::map<std::string, std::string> byFolded;
  for (const std::string &name : names)
    if (!byFolded.emplace(Folded(name), name).second &&
        PartnersOf(name, "min", "max").size() + PartnersOf(name, "max", "min").size() > 0)
      throw UserError("Several columns are named like '" + name +
                      "'. Rename them, or choose MinimumColumns and MaximumColumns. " +
                      DescribeColumns(names));
  for (const auto &[folded, name] : byFolded)
    for (const std::string &partner : PartnersOf(name, "min", "max"))
      if (byFolded.count(partner)) {
        minimum.push_back(name);
        maximum.push_back(byFolded[partner]);
        break;
      }
  for (const auto &[folded, name] : byFolded) {
    Names partners = PartnersOf(name, "min", "max");
    partners = partners.empty() ? PartnersOf(name, "max", "min") : partners;
    if (!partners.empty() && !std::count(minimum.begin(), minimum.end(), name) &&
        !std::count(maximum.begin(), maximum.end(), name))
      throw UserError("The column '" + name + "' has no partner '" + partners[0] +
                      "'. Choose MinimumColumns and MaximumColumns. " + DescribeColumns(names));
  }
  if (minimum.empty())
    throw UserError("No columns are named like 'xmin' and 'xmax'. Choose MinimumColumns and "
                    "MaximumColumns, or for particles apply Table To Points. " +
                    DescribeColumns(names));
}

vtkAbstractArray *FindColumn(vtkTable *table, const std::string &name, const char *property) {
  const Names names = ColumnNames(table);
  std::vector<vtkIdType> exact, similar;
  for (size_t i = 0; i < names.size(); i++)
    if (Folded(names[i]) == Folded(name))
      (names[i] == name ? exact : similar).push_back(static_cast<vtkIdType>(i));
  const std::vector<vtkIdType> &found = exact.empty() ? similar : exact;
  if (found.size() != 1)
    throw UserError(std::string(found.empty() ? "There is no column" : "Several columns are") +
                    " named '" + name + "'. Choose another for " + property + ". " +
                    DescribeColumns(names));
  vtkAbstractArray *column = table->GetColumn(found[0]);
  if (column->GetNumberOfComponents() != 1 ||
      column->GetNumberOfTuples() != table->GetNumberOfRows())
    throw UserError("The column '" + name + "' does not have one value in each row. Choose " +
                    "another for " + property + ".");
  return column;
}

// The CSV reader turns the empty fields of a column of numbers into 0, so a row of separators
// arrives as zeros. A box at the origin arrives the same way, unless it has a name or an id.
enum class Row { Filled, Blank, Zeros };

Row KindOfRow(vtkTable *table, vtkIdType row) {
  Row kind = Row::Zeros;
  for (vtkIdType i = 0; i < table->GetNumberOfColumns(); i++) {
    vtkAbstractArray *column = table->GetColumn(i);
    auto *numbers = vtkDataArray::FastDownCast(column);
    if (row >= column->GetNumberOfTuples())
      continue;
    if (numbers ? numbers->GetComponent(row, 0) != 0
                : !Trimmed(column->GetVariantValue(row).ToString()).empty())
      return Row::Filled;
    kind = numbers ? kind : Row::Blank;
  }
  return kind;
}

double ParseNumber(const std::string &text, const char *column, vtkIdType row) {
  const std::string word = Folded(text).substr(text.find_first_of("+-") == 0);
  if (word == "inf" || word == "infinity")
    return text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double value = 0;
  if (stream >> value && stream.eof())
    return value;
  const bool comma = text.find(',') != std::string::npos;
  throw UserError("The column '" + std::string(column) + "' " +
                  (text.empty() ? "is empty" : "has '" + text.substr(0, 80) + "'") + " in row " +
                  std::to_string(row) + " (counted from 0). Put a number there" +
                  (comma ? ", with a decimal point and no comma." : ", or remove that row."));
}

arete_values NumbersIn(Views &views, vtkTable *table, vtkAbstractArray *column,
                       vtkUnsignedCharArray *blank) {
  if (auto *numbers = vtkDataArray::FastDownCast(column))
    return views.Values(numbers);
  auto parsed = NewArray<double>(nullptr, column->GetNumberOfTuples());
  for (vtkIdType row = 0; row < parsed->GetNumberOfTuples(); row++) {
    const std::string text = Trimmed(column->GetVariantValue(row).ToString());
    const bool skipped = text.empty() && KindOfRow(table, row) == Row::Blank;
    parsed->SetValue(row, skipped ? 0 : ParseNumber(text, column->GetName(), row));
    blank->SetValue(row, blank->GetValue(row) || skipped);
  }
  return views.Values(views.Keep(parsed));
}

// Only a row whose first bound is 0 can be one.
void FindBlankRows(vtkTable *table, vtkDataArray *bound, vtkUnsignedCharArray *blank,
                   std::string &warning) {
  for (vtkIdType row = 0; row < blank->GetNumberOfValues(); row++) {
    const Row kind = bound->GetComponent(row, 0) == 0 ? KindOfRow(table, row) : Row::Filled;
    if (kind == Row::Blank)
      blank->SetValue(row, 1);
    if (kind == Row::Zeros && warning.empty())
      warning = "Row " + std::to_string(row) +
                " (counted from 0) has only zeros, and counts as a box at the origin. If it is "
                "a blank row of a CSV file, turn the reader's Detect Numeric Columns off.";
  }
}

arete_boxes ReadBoxes(Views &views, vtkTable *table, Names minimum, Names maximum,
                      std::string &warning) {
  if (minimum.empty() && maximum.empty())
    GuessColumns(ColumnNames(table), minimum, maximum);
  if (minimum.size() != maximum.size() || minimum.size() > ARETE_MAXIMUM_DIMENSIONS)
    throw UserError("There are " + std::to_string(minimum.size()) + " MinimumColumns and " +
                    std::to_string(maximum.size()) +
                    " MaximumColumns. Choose 1 to 8 of each, equally many and in the same order.");
  arete_boxes boxes{};
  boxes.kind = ARETE_COLUMNS;
  boxes.row_count = table->GetNumberOfRows();
  boxes.dimensions = static_cast<int>(minimum.size());
  auto blank = NewArray<uint8_t>(nullptr, boxes.row_count);
  uint8_t *flags = blank->GetPointer(0);
  std::fill_n(flags, boxes.row_count, 0);
  vtkDataArray *numeric = nullptr;
  for (int axis = 0; axis < boxes.dimensions; axis++) {
    vtkAbstractArray *lower = FindColumn(table, minimum[axis], "MinimumColumns");
    vtkAbstractArray *upper = FindColumn(table, maximum[axis], "MaximumColumns");
    boxes.minimum[axis] = NumbersIn(views, table, lower, blank);
    boxes.maximum[axis] = NumbersIn(views, table, upper, blank);
    boxes.minimum_name[axis] = lower->GetName();
    boxes.maximum_name[axis] = upper->GetName();
    numeric = numeric ? numeric : vtkDataArray::FastDownCast(upper);
  }
  if (numeric)
    FindBlankRows(table, numeric, blank, warning);
  views.Keep(blank);
  boxes.ignored = std::count(flags, flags + boxes.row_count, 1) > 0 ? flags : nullptr;
  return boxes;
}

} // namespace

// Mending the table here would be unsafe: the reader has cut its rows at decimal commas, and has
// dropped the fields beyond a title's.
bool IsCaption(vtkTable *table) {
  return table->GetNumberOfColumns() == 1 && table->GetNumberOfRows() == 1 &&
         !vtkDataArray::SafeDownCast(table->GetColumn(0));
}

std::string HowMisread(vtkTable *table) {
  if (table->GetNumberOfColumns() == 0)
    return "";
  if (const std::string separator = UnsplitSeparator(table); !separator.empty())
    return "The file's fields are separated by " + separator +
           ", at which the reader did not split them. Set its Field Delimiter Characters to that "
           "separator.";
  if (HasHeaderInRows(table))
    return "The file has a title above its header, which the reader took for the names. Remove the "
           "lines above the header.";
  return table->GetNumberOfColumns() == 1 && table->GetNumberOfRows() > 1 &&
                 !vtkDataArray::SafeDownCast(table->GetColumn(0))
             ? "The reader found one column of text, as it does below a title. Remove the lines "
               "above the header."
             : "";
}

arete_boxes BoxesInColumns(Views &views, vtkTable *table, const Names &minimum,
                           const Names &maximum, std::string &warning) {
  try {
    return ReadBoxes(views, table, minimum, maximum, warning);
  } catch (const UserError &error) {
    const std::string symptom = error.what();
    if (const std::string misread = HowMisread(table); !misread.empty())
      throw UserError(symptom.substr(0, symptom.find(". ")) + ". " + misread + " " +
                      DescribeColumns(ColumnNames(table)));
    if (IsCaption(table))
      throw UserError("The table has no boxes. It holds only text. Choose another input.");
    throw;
  }
}

void CompareAxes(const arete_boxes &first, const arete_boxes &other, std::string &warning) {
  if (first.kind != ARETE_COLUMNS || other.kind != ARETE_COLUMNS)
    return;
  for (int axis = 0; axis < std::min(first.dimensions, other.dimensions); axis++)
    if (warning.empty() && Folded(first.minimum_name[axis]) != Folded(other.minimum_name[axis]))
      warning = std::string("The column '") + first.minimum_name[axis] +
                "' of one table is compared with '" + other.minimum_name[axis] +
                "' of another. If they are different axes, give the tables the same names.";
}

} // namespace arete
