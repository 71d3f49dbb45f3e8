<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/vigil/page">
    <file>index.html</file>
    <file>base.css</file>
    <file>views.css</file>
    <file>icon.svg</file>
    <file>main.js</file>
    <file>api.js</file>
    <file>dom.js</file>
    <file>format.js</file>
    <file>events.js</file>
    <file>picture.js</file>
    <file>details.js</file>
    <file>live.js</file>
    <file>search.js</file>
    <file>watchlists.js</file>
    <file>import.js</file>
    <file>zones.js</file>
    <file>pipeline.js</file>
  </gresource>
</gresources>
