//! Which files of a crate use which others.
//!
//! A name is followed through groups, renames, globs and re-exports to the file that defines it. So
//! declaring a module or re-exporting a name is not a use, and neither is anything under `#[cfg(test)]`.

mod scope;

use std::collections::{BTreeMap, BTreeSet};

use self::scope::{Path, Scope};

/// For each file, the others that it uses. Files are named from the crate's `src`.
pub type Graph = BTreeMap<String, BTreeSet<String>>;

/// Gives the text of a file, if it exists.
pub type Sources<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A crate's modules, by their paths from its root.
pub struct Crate(BTreeMap<Path, Module>);

struct Module {
    file: String,
    scope: Scope,
}

/// What a path leads to.
enum Target {
    Module(Path),
    /// An item that this module defines.
    Item(Path),
}

impl Crate {
    /// Parses `lib.rs` and every module below it.
    pub fn parse(sources: Sources<'_>) -> Self {
        let mut parsed = Self(BTreeMap::new());
        parsed.add_file(Path::new(), &["lib.rs".to_owned()], sources);
        parsed
    }

    fn add_file(&mut self, path: Path, candidates: &[String], sources: Sources<'_>) {
        let found = candidates.iter().find_map(|file| Some((file, sources(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {candidates:?} exists"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.add_module(path, file, &syntax.items, sources);
    }

    fn add_module(&mut self, path: Path, file: &str, items: &[syn::Item], sources: Sources<'_>) {
        let scope = Scope::of(items);
        for (name, inline) in &scope.modules {
            let child = [&path[..], std::slice::from_ref(name)].concat();
            let stem = child.join("/");
            match inline {
                Some(items) => self.add_module(child, file, items, sources),
                None => self.add_file(child, &[format!("{stem}.rs"), format!("{stem}/mod.rs")], sources),
            }
        }
        self.0.insert(path, Module { file: file.to_owned(), scope });
    }

    /// The modules of the root, in the order of their declarations.
    pub fn top_modules(&self) -> Vec<&str> {
        self.0[&Path::new()].scope.modules.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for (path, module) in &self.0 {
            let used = graph.entry(module.file.clone()).or_default();
            for mention in &module.scope.mentions {
                if let Some(Target::Item(home)) = self.resolve(path, mention, &mut Vec::new()) {
                    used.insert(self.0[&home].file.clone());
                }
            }
            used.remove(&module.file);
        }
        graph
    }

    /// `None` for a local name or one of another crate. `open` holds the lookups that are under way.
    fn resolve(&self, from: &Path, path: &[String], open: &mut Vec<(Path, String)>) -> Option<Target> {
        let mut module = from.clone();
        for (position, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ => match self.look_up(&module, name, position + 1 == path.len(), open)? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    /// A function and a module may share a name. Only the last name of a path can be the function.
    fn look_up(
        &self,
        module: &Path,
        name: &str,
        is_last: bool,
        open: &mut Vec<(Path, String)>,
    ) -> Option<Target> {
        let scope = &self.0[module].scope;
        let child = [&module[..], &[name.to_owned()]].concat();
        let child = self.0.contains_key(&child).then_some(Target::Module(child));
        if child.is_some() && !is_last {
            return child;
        }
        if scope.types.contains(name) || (is_last && scope.values.contains(name)) {
            return Some(Target::Item(module.clone()));
        }
        let lookup = (module.clone(), name.to_owned());
        if open.contains(&lookup) {
            return None;
        }
        open.push(lookup);
        let imported = scope.imports.iter().filter(|(alias, _)| alias == name).map(|(_, path)| path.clone());
        let globbed = scope.globs.iter().map(|glob| [&glob[..], &[name.to_owned()]].concat());
        let found = imported.chain(globbed).find_map(|path| {
            // A glob over an enum's variants says nothing about this name.
            let source = self.resolve(module, &path[..path.len() - 1], open)?;
            let Target::Module(source) = source else { return None };
            match path[path.len() - 1].as_str() {
                "self" => Some(Target::Module(source)),
                last => self.look_up(&source, last, is_last, open),
            }
        });
        open.pop();
        found.or(child)
    }
}

/// The groups of files that use each other in a circle.
pub fn cycles(graph: &Graph) -> BTreeSet<Vec<&str>> {
    let reach: BTreeMap<&str, BTreeSet<&str>> =
        graph.keys().map(|file| (file.as_str(), reachable(graph, file))).collect();
    let circle = |file: &str| -> Vec<&str> {
        reach[file].iter().copied().filter(|other| reach[other].contains(file)).collect()
    };
    graph.keys().map(|file| circle(file)).filter(|files| !files.is_empty()).collect()
}

fn reachable<'a>(graph: &'a Graph, start: &'a str) -> BTreeSet<&'a str> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(file) = pending.pop() {
        pending.extend(graph[file].iter().map(String::as_str).filter(|used| seen.insert(*used)));
    }
    seen
}
