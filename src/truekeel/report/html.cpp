#include <fmt/format.h>

#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/report/assets.hpp"
#include "truekeel/report/drawing_data.hpp"
#include "truekeel/report/page.hpp"

namespace truekeel::report {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      result += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string element(std::string_view tag, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string markup(const Figure& figure) {
  return fmt::format("<div>{}<b>{} <i>{}</i></b>{}</div>\n", element("span", figure.label),
                     escaped(cell_text(figure.value)), escaped(figure.unit),
                     element("small", figure.note));
}

std::string markup(const Heading& heading) { return element("h2", heading.text); }
std::string markup(const Paragraph& paragraph) { return element("p", paragraph.text); }

std::string markup(const Table& table) {
  std::string text = "<div class=\"table\"><table>" + element("caption", table.title) + "<tr>";
  for (const std::string& column : table.columns) text += "<th>" + escaped(column) + "</th>";
  for (const auto& row : table.rows) {
    text += "</tr>\n<tr>";
    for (const Value& cell : row) text += "<td>" + escaped(cell_text(cell)) + "</td>";
  }
  return text + "</tr></table></div>\n";
}

std::string drawing(std::string_view kind, const std::string& title, const std::string& data) {
  return fmt::format(
      "<figure class=\"{}\">{}<script type=\"application/json\">{}</script></figure>\n", kind,
      element("figcaption", title), data);
}

std::string markup(const Plot& plot) { return drawing("plot", plot.title, drawing_data(plot)); }
std::string markup(const Replay& replay) {
  return drawing("replay", replay.title, drawing_data(replay));
}

// A page of one file cannot import, so the modules are joined into one.
std::string scripts() {
  std::string text;
  for (const char* name : {"plot", "scene", "replay", "page"}) {
    for (const std::string& line : split(asset(name), '\n')) {
      if (!line.starts_with("import ")) text += line + "\n";
    }
  }
  return text;
}

}  // namespace

std::string html(const Page& page) {
  std::string text = fmt::format(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "{}<style>{}</style></head>\n<body><header>{}{}</header>\n<section class=\"headline\">",
      element("title", page.title), asset("style"), element("h1", page.title),
      element("p", page.subtitle));
  for (const Figure& figure : page.headline) text += markup(figure);
  text += "</section>\n<main>\n";
  for (const Page::Block& block : page.blocks) {
    text += std::visit([](const auto& each) { return markup(each); }, block);
  }
  text += "</main>\n<footer>";
  if (!page.settings.empty()) {
    text += "<details><summary>Settings</summary>" + element("pre", page.settings) + "</details>";
  }
  text += fmt::format(
      "truekeel {}. Drag across a plot to zoom; double-click to reset.</footer>\n"
      "<script>{}</script>\n<script type=\"module\">{}</script></body></html>\n",
      version, plotly_script(), scripts());
  return text;
}

}  // namespace truekeel::report
