threads: 2
memory: 64MiB
aliases: {size: blob_length}
stages:
  jsonl: {fields: {plate: text, n: int, c: blob, box: box}, time_zone: Europe/Madrid}
  map: {fields: {"area double": box_area(box), n: size(c) + 1}}
  route: {routes: {big: n > 3, small: "plate like 'A%'"}, all: yes}
  once: {from: [route.big, route.other], key: plate, within: 5 min}
  sample: {every: 3}
  filter: {where: "time > '2027-01-02' and n between 1 and ${most:-9}"}
  csv: {path: out.csv, fields: [plate, n]}
  print: {format: json, from: filter.errors}
