<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ language }}">
  <id>{{ id }}</id>
  <title>{{ title }}</title>
  <generator>Daybrief</generator>
  <author><name>Daybrief</name></author>
  <updated>{{ pages[0].date }}</updated>
  <link href="{{ base }}index.html"/>
  <link rel="self" href="{{ base }}atom.xml"/>
  {% for page in pages %}
  <entry>
    <id>{{ page.id }}</id>
    <title>{{ page.title }}</title>
    <updated>{{ page.date }}</updated>
    <link href="{{ base }}{{ page.name }}"/>
    <content type="html">{{ page.content }}</content>
  </entry>
  {% endfor %}
</feed>
