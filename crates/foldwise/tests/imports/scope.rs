//! The names that one module defines, imports and mentions.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

pub type Path = Vec<String>;

#[derive(Default)]
pub struct Scope {
    /// The modules that it declares, with the items of those that are inline.
    pub modules: Vec<(String, Option<Vec<Item>>)>,
    pub types: BTreeSet<String>,
    /// Functions, constants and statics.
    pub values: BTreeSet<String>,
    /// Each imported name, and the path that it stands for.
    pub imports: Vec<(String, Path)>,
    pub globs: Vec<Path>,
    /// The paths in its code and in its private imports.
    pub mentions: BTreeSet<Path>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test =
        |attribute: &Attribute| attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "test");
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg") && is_test(attribute))
}

impl Scope {
    pub fn of(items: &[Item]) -> Self {
        let mut scope = Self::default();
        for item in items {
            match item {
                Item::Struct(item) => _ = scope.types.insert(item.ident.to_string()),
                Item::Enum(item) => _ = scope.types.insert(item.ident.to_string()),
                Item::Trait(item) => _ = scope.types.insert(item.ident.to_string()),
                Item::Type(item) => _ = scope.types.insert(item.ident.to_string()),
                Item::Fn(item) => _ = scope.values.insert(item.sig.ident.to_string()),
                Item::Const(item) => _ = scope.values.insert(item.ident.to_string()),
                Item::Static(item) => _ = scope.values.insert(item.ident.to_string()),
                Item::Macro(item) => scope.add_types_in(item.mac.tokens.clone()),
                _ => {}
            }
            scope.visit_item(item);
        }
        scope
    }

    /// The structs and enums that a macro's text defines.
    fn add_types_in(&mut self, tokens: TokenStream) {
        let mut is_name = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.add_types_in(group.stream()),
                TokenTree::Ident(name) if is_name => _ = self.types.insert(name.to_string()),
                _ => {}
            }
            is_name = matches!(&token, TokenTree::Ident(word) if word == "struct" || word == "enum");
        }
    }

    fn add_import(&mut self, mut path: Path, tree: &UseTree, is_private: bool) {
        let (name, alias) = match tree {
            UseTree::Path(inner) => {
                path.push(inner.ident.to_string());
                return self.add_import(path, &inner.tree, is_private);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_import(path.clone(), tree, is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(name) if name.ident == "self" => (&name.ident, path[path.len() - 1].clone()),
            UseTree::Name(name) => (&name.ident, name.ident.to_string()),
            UseTree::Rename(rename) => (&rename.ident, rename.rename.to_string()),
        };
        path.push(name.to_string());
        // A trait is imported for its methods, and may never be named again.
        if is_private {
            self.mentions.insert(path.clone());
        }
        self.imports.push((alias, path));
    }

    /// A macro's arguments are only tokens, so paths are picked out as names joined by `::`.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let mut path = Path::new();
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => punctuation.push(mark.as_char()),
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                TokenTree::Literal(_) => {}
                TokenTree::Ident(name) => {
                    if punctuation != "::" {
                        self.mentions.insert(std::mem::take(&mut path));
                    }
                    // After a single dot comes a field or a method.
                    if !punctuation.ends_with('.') || punctuation.ends_with("..") {
                        path.push(name.to_string());
                    }
                    punctuation.clear();
                }
            }
        }
        self.mentions.insert(path);
    }
}

impl Visit<'_> for Scope {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_for_tests(&item.attrs) {
            self.modules.push((item.ident.to_string(), item.content.clone().map(|(_, items)| items)));
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_import(Path::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_paths_in(call.tokens.clone());
    }
}
